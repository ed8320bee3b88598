package io.spillway.protocol.spillway;

import io.spillway.link.Completion;
import io.spillway.protocol.BrokerThreads;
import io.spillway.protocol.InboundAccount;
import io.spillway.protocol.ReplyQueue;
import io.spillway.wire.Frame;
import io.spillway.wire.FrameWriter;

/** One session's {@link ReplyQueue}, in terms of frames. Owned by the session's executor. */
final class PendingReplies {
  private final ReplyQueue<FrameWriter> queue;
  private final InboundAccount inbound;

  PendingReplies(BrokerThreads threads, ClientSocket socket, InboundAccount inbound) {
    this.queue = new ReplyQueue<>(threads, socket);
    this.inbound = inbound;
  }

  /** Sends a reply, if the client wants one, when some work is complete. */
  void add(Frame request, Completion completion, FrameWriter reply) {
    if (request.request() != 0) {
      queue.add(completion, reply, failure -> ClientSocket.refusalOf(request, failure));
    }
  }

  /** Sends a frame after all earlier replies. */
  void add(FrameWriter frame) {
    queue.add(frame);
  }

  /** Releases a handled frame's memory, but not while its message or its reply is held here. */
  void release(Frame frame) {
    queue.afterEarlier(() -> inbound.release(frame));
  }

  void flush() {
    queue.flush();
  }
}
