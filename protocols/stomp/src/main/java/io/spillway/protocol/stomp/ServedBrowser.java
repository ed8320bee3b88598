package io.spillway.protocol.stomp;

import io.spillway.link.BrokerException;
import io.spillway.link.HostSession;
import io.spillway.message.Address;
import io.spillway.protocol.foreign.ClientContext;
import io.spillway.protocol.foreign.ForeignBrowser;
import org.jspecify.annotations.Nullable;

/**
 * A subscription that only shows a queue, as fast as the socket takes it. Owned by the executor.
 */
final class ServedBrowser extends ForeignBrowser {
  private final FrameWriter writer;
  private final Address queue;

  ServedBrowser(
      ClientContext<?> context,
      FrameWriter writer,
      HostSession session,
      Address queue,
      @Nullable String selector) {
    super(context, writer, session, queue, selector);
    this.writer = writer;
    this.queue = queue;
  }

  @Override
  protected boolean hasRoom(boolean withinPage) {
    return writer.hasStarted();
  }

  @Override
  protected void onEnd() {
    writer.sendEndOfBrowse(queue);
    stop();
  }

  @Override
  protected void onFailure(BrokerException failure) {
    writer.sendFailure(failure);
    onEnd();
  }
}
