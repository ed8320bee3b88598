package io.spillway.server.runtime;

import io.spillway.config.WireProtocol;
import io.spillway.protocol.ServedProtocol;
import io.spillway.protocol.amqp.AmqpProtocol;
import io.spillway.protocol.openwire.OpenWireProtocol;
import io.spillway.protocol.spillway.SpillwayProtocol;
import io.spillway.protocol.stomp.StompProtocol;
import java.util.Map;

/** The protocols that the server speaks. */
public final class Protocols {
  /** Lambdas, because a constructor reference would load a protocol that no client has spoken. */
  @SuppressWarnings("UnnecessaryLambda")
  public static final Map<WireProtocol, ServedProtocol.Factory> ALL =
      Map.of(
          WireProtocol.SPILLWAY,
          (broker, resources, threads) -> new SpillwayProtocol(broker, resources, threads),
          WireProtocol.STOMP,
          (broker, resources, threads) -> new StompProtocol(broker, resources, threads),
          WireProtocol.OPENWIRE,
          (broker, resources, threads) -> new OpenWireProtocol(broker, resources, threads),
          WireProtocol.AMQP,
          (broker, resources, threads) -> new AmqpProtocol(broker, resources, threads));

  private Protocols() {}
}
