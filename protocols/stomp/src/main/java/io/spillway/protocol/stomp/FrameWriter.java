package io.spillway.protocol.stomp;

import io.spillway.link.AssignedConsumer.Assignment;
import io.spillway.link.BrokerException;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import io.spillway.protocol.OutboundFrames;
import io.spillway.protocol.foreign.MessageWriter;
import io.spillway.protocol.foreign.Receiver;
import io.spillway.protocol.stomp.codec.ServerFrame;
import io.spillway.protocol.stomp.message.OutboundMessages;
import org.jspecify.annotations.Nullable;

/** Writes the frames of one subscription. Owned by the client's executor. */
final class FrameWriter implements MessageWriter {
  private final OutboundFrames<ServerFrame> out;
  private final OutboundMessages messages;
  private final @Nullable String ackPrefix;
  private volatile boolean started;

  /** The prefix begins each {@code ack} header, and is null if the client is to get none. */
  FrameWriter(
      OutboundFrames<ServerFrame> out, OutboundMessages messages, @Nullable String ackPrefix) {
    this.out = out;
    this.messages = messages;
    this.ackPrefix = ackPrefix;
  }

  /** Lets the subscription's messages flow. Any thread may call it. */
  void start(Receiver receiver) {
    started = true;
    receiver.wake();
  }

  boolean hasStarted() {
    return started;
  }

  boolean writesAckIds() {
    return ackPrefix != null;
  }

  /** Returns why a message cannot be written; null if it can. */
  @Nullable BrokerException refusalOf(EncodedMessage message) {
    return messages.refusalOf(message);
  }

  @Override
  public void write(EncodedMessage whole, Assignment assignment) {
    BrokerException refusal = refusalOf(whole);
    if (refusal != null) {
      throw refusal;
    }
    out.add(
        messages.frameOf(
            whole, assignment, ackPrefix == null ? null : ackPrefix + assignment.id()));
  }

  void sendEndOfBrowse(Address queue) {
    out.send(messages.endOfBrowse(queue));
  }

  void sendFailure(BrokerException failure) {
    out.send(messages.errorOf(failure));
  }
}
