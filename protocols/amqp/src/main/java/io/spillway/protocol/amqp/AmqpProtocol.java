package io.spillway.protocol.amqp;

import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.spillway.config.WireProtocol;
import io.spillway.link.BrokerException;
import io.spillway.link.BrokerException.Reason;
import io.spillway.link.HostBroker;
import io.spillway.protocol.BrokerThreads;
import io.spillway.protocol.ListenerResources;
import io.spillway.protocol.ServedProtocol;
import io.spillway.protocol.ServedSocket;
import io.spillway.protocol.amqp.codec.FrameEncoder;
import io.spillway.protocol.amqp.codec.Outbound;
import io.spillway.protocol.foreign.Host;
import io.spillway.protocol.foreign.Wire;
import io.spillway.wire.ProtocolViolationException;

/** Serves AMQP 1.0. */
public final class AmqpProtocol implements ServedProtocol {
  private final Host host;

  public AmqpProtocol(HostBroker broker, ListenerResources resources, BrokerThreads threads) {
    this.host = new Host(WireProtocol.AMQP, broker, resources, threads);
  }

  @Override
  public Client serve(Channel channel, Arrival arrival) {
    // Qpid JMS logs in at once, but is silent until its application first uses the connection.
    channel.config().setOption(ChannelOption.SO_KEEPALIVE, true);
    Wire<Outbound> wire = Wire.of(host, new ClientSocket(channel));
    var connection = new ServedConnection(wire, arrival.overLimit());
    channel.pipeline().addLast(new FrameHandler(wire, connection, arrival.untilLogin()));
    return connection;
  }

  /** Tells a client that has broken the protocol so, where any other would hear "forced". */
  private static final class ClientSocket extends ServedSocket<Outbound> {
    ClientSocket(Channel channel) {
      super(channel, new FrameEncoder());
    }

    @Override
    public void fail(Throwable thrown) {
      if (causeOf(thrown) instanceof ProtocolViolationException violation) {
        String why = String.valueOf(violation.getMessage());
        String text = "The broker closed the connection, because " + why + ".";
        drop(new BrokerException(Reason.UNAVAILABLE, text, violation), why);
      } else {
        super.fail(thrown);
      }
    }
  }
}
