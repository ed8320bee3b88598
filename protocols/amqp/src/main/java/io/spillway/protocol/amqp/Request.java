package io.spillway.protocol.amqp;

import io.spillway.link.BrokerException;
import io.spillway.protocol.ServedSocket;
import io.spillway.protocol.amqp.codec.Outbound;
import io.spillway.protocol.foreign.InboundRequest;
import io.spillway.protocol.foreign.Wire;

/** One frame's claim to memory. A refusal that no link has answered closes the connection. */
final class Request extends InboundRequest {
  private final ServedSocket<Outbound> socket;

  Request(Wire<Outbound> wire, long heapBytes, boolean isTransfer) {
    super(wire, heapBytes, isTransfer);
    this.socket = wire.socket();
  }

  /** Returns one for work that no frame stands for. */
  static Request none(Wire<Outbound> wire) {
    return new Request(wire, 0, false);
  }

  @Override
  public void refuse(BrokerException failure) {
    socket.drop(failure, String.valueOf(failure.getMessage()));
    releaseNow();
  }

  void finish() {
    release();
  }
}
