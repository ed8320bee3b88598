package io.spillway.protocol.openwire;

import io.spillway.link.BrokerException;
import io.spillway.link.HostSession;
import io.spillway.protocol.foreign.ForeignBrowser;
import io.spillway.protocol.openwire.message.Destinations;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.MessageAck;

/** One browser, whose acknowledgements only make room. Owned by the client's executor. */
final class ServedBrowser extends ForeignBrowser {
  private final DispatchWriter writer;
  private int prefetch;
  private long acknowledged;

  ServedBrowser(Login login, DispatchWriter writer, ConsumerInfo info, HostSession host) {
    super(login, writer, host, Destinations.addressOf(info.getDestination()), info.getSelector());
    this.writer = writer;
    this.prefetch = info.getPrefetchSize();
  }

  /** The client takes more than its prefetch, so a page is never cut short. */
  @Override
  protected boolean hasRoom(boolean withinPage) {
    return withinPage || sent() - acknowledged < Math.max(1, prefetch);
  }

  void setPrefetch(int messages) {
    prefetch = messages;
    wake();
  }

  void acknowledge(MessageAck ack) {
    acknowledged =
        Math.max(acknowledged, Math.min(sent(), ack.getLastMessageId().getBrokerSequenceId()));
    wake();
  }

  @Override
  protected void onEnd() {
    writer.sendEnd();
    stop();
  }

  @Override
  protected void onFailure(BrokerException failure) {
    writer.sendFailure(failure);
    onEnd();
  }
}
