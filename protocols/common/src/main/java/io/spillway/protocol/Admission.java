package io.spillway.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.spillway.link.BrokerAbsence;
import io.spillway.wire.FrameWriter;
import io.spillway.wire.Op;
import io.spillway.wire.Protocol;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Gives new clients to the broker that a listener has at the moment. Safe for several threads. */
final class Admission {
  private final HostServer server;
  private final BrokerThreads threads;
  private volatile @Nullable ServedBroker current;

  Admission(HostServer server, BrokerThreads threads) {
    this.server = server;
    this.threads = threads;
  }

  void open(ServedBroker broker) {
    current = broker;
  }

  /** As {@link ServedBroker#withdraw}. */
  CompletableFuture<Void> close() {
    ServedBroker last = current;
    current = null;
    return last == null ? CompletableFuture.completedFuture(null) : last.withdraw();
  }

  /** Starts to serve a socket, or returns null if that takes a broker and there is none. */
  ServedProtocol.@Nullable Client serve(
      Signature signature, Channel channel, ServedProtocol.Arrival arrival) {
    if (signature == Signature.CLUSTER) {
      var call = new ServedClusterCall(server, threads, channel, arrival);
      channel.pipeline().addLast(call);
      return call;
    }
    ServedBroker broker = current;
    return broker == null || signature.protocol() == null
        ? null
        : broker.serve(signature.protocol(), channel, arrival);
  }

  BrokerAbsence absence() {
    return server.absence();
  }

  /**
   * Returns what tells a client that there is no broker. OpenWire and AMQP can say so only after a
   * handshake. Classic's failover client would take that for success, and then go back and forth
   * between two followers with no pause, so these are told nothing.
   */
  static ByteBuf refusal(Signature signature, BrokerAbsence absence) {
    return switch (signature) {
      case SPILLWAY -> {
        FrameWriter frame = new FrameWriter(Op.FAILURE, 0).putFailure(absence.refusal());
        frame.putFlag(absence.isBrief()).putText(absence.leaderUrl()).putText(absence.storeId());
        yield greetingAnd(frame);
      }
      case STOMP -> Unpooled.copiedBuffer("ERROR\nmessage:" + absence.reason() + "\n\n\0", UTF_8);
      case HTTP_GET ->
          Unpooled.copiedBuffer(
              "HTTP/1.1 503 Service Unavailable\r\nContent-Length: 0\r\n\r\n", UTF_8);
      default -> Unpooled.EMPTY_BUFFER;
    };
  }

  /** Returns the whole of an answer in Spillway's protocol that has only one frame. */
  static ByteBuf greetingAnd(FrameWriter frame) {
    return Unpooled.buffer()
        .writeBytes(Protocol.greeting())
        .writeBytes(frame.head(), 0, frame.headLength());
  }
}
