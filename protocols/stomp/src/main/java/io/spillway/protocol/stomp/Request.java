package io.spillway.protocol.stomp;

import io.spillway.link.BrokerException;
import io.spillway.link.Completion;
import io.spillway.protocol.foreign.InboundRequest;
import io.spillway.protocol.foreign.Wire;
import io.spillway.protocol.stomp.codec.ClientFrame;
import io.spillway.protocol.stomp.codec.Command;
import io.spillway.protocol.stomp.codec.ServerFrame;
import io.spillway.protocol.stomp.codec.Version;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One frame's claim to a receipt. As in ActiveMQ Classic, a frame that is refused gets an ERROR and
 * leaves its connection open. Owned by the connection's executor.
 */
final class Request extends InboundRequest {
  private static final int MAX_ID_LENGTH = 512;

  private final Wire<ServerFrame> wire;
  private final Version version;
  private final Command command;
  private final @Nullable String receipt;

  Request(Wire<ServerFrame> wire, Version version, ClientFrame frame) {
    super(wire, frame.heapBytes(), frame.command() == Command.SEND);
    this.wire = wire;
    this.version = version;
    this.command = frame.command();
    this.receipt = frame.header("receipt");
  }

  boolean wantsReceipt() {
    return receipt != null;
  }

  void answer() {
    answer(Completion.DONE);
  }

  /** Answers once some work is durable. The receipts of later frames wait for that too. */
  void answer(Completion completion) {
    if (receipt != null) {
      reply(completion, ServerFrame.answer("RECEIPT", Map.of("receipt-id", receipt), version));
    } else if (!completion.equals(Completion.DONE)) {
      reply(completion, null);
    } else {
      release();
    }
  }

  void reply(Completion completion, @Nullable ServerFrame frame) {
    wire.replies().add(completion, frame, this::errorOf);
    release();
  }

  @Override
  public void refuse(BrokerException failure) {
    wire.replies().add(errorOf(failure));
    release();
  }

  /** It is logged too, since many clients send without ever reading an answer. */
  private ServerFrame errorOf(BrokerException failure) {
    if (receipt == null) {
      wire.socket().warn("Refused a " + command + " from", failure);
    }
    Map<String, String> headers = receipt == null ? Map.of() : Map.of("receipt-id", receipt);
    return ServerFrame.error(
        ServerFrame.Kind.ANSWER, String.valueOf(failure.getMessage()), headers, version);
  }

  /** Returns the refusal of a frame that makes no sense now. */
  static BrokerException invalid(String why) {
    return new BrokerException(BrokerException.Reason.ILLEGAL_STATE, why);
  }

  /** Returns a client's name for a subscription or a transaction, which the server will keep. */
  static String checkedId(String id) {
    if (id.length() > MAX_ID_LENGTH) {
      throw invalid("An id may have up to " + MAX_ID_LENGTH + " characters.");
    }
    return id;
  }
}
