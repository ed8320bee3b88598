package io.spillway.protocol.amqp;

import io.spillway.link.AssignedConsumer.Assignment;
import io.spillway.link.BrokerException;
import io.spillway.link.ConsumerSpec;
import io.spillway.link.HostSession;
import io.spillway.protocol.amqp.codec.Errors;
import io.spillway.protocol.amqp.message.OutboundMessage;
import io.spillway.protocol.foreign.ForeignBrowser;
import java.util.concurrent.CompletableFuture;

/** A browser, whose client's outcomes change nothing. Owned by the client's executor. */
final class ServedBrowser extends ForeignBrowser implements Feed {
  private final OutgoingLink link;

  ServedBrowser(OutgoingLink link, HostSession host, ConsumerSpec spec) {
    super(link.context, link, host, spec.source(), spec.selector());
    this.link = link;
  }

  @Override
  protected boolean hasRoom(boolean withinPage) {
    return link.isReady();
  }

  @Override
  protected CompletableFuture<Void> sendFromFile(Assignment assignment) {
    return OutboundMessage.needsWholeBody(assignment.delivery().message())
        ? super.sendFromFile(assignment)
        : link.stream(assignment);
  }

  @Override
  protected void onEnd() {
    link.finishDrain();
  }

  @Override
  protected void onFailure(BrokerException failure) {
    link.fail(Errors.of(failure));
  }

  @Override
  public int begin(long messageId) {
    return link.session.unsettled().skip();
  }

  @Override
  public void finish(long messageId) {}

  /** To leave a message out would give a wrong picture of the queue. */
  @Override
  public void giveUp(long messageId, BrokerException cause) {
    onFailure(cause);
  }

  @Override
  public void stop(boolean afterError) {
    stop();
  }

  @Override
  public void close(boolean forGood) {}
}
