package io.spillway.protocol.amqp.codec;

import io.spillway.link.BrokerException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.qpid.protonj2.types.security.SaslPerformative;
import org.apache.qpid.protonj2.types.transport.Performative;
import org.apache.qpid.protonj2.types.transport.Transfer;

/** A frame on its way to a client. It is encoded in its turn, by the thread that writes it. */
public sealed interface Outbound {
  record ProtocolHeader(boolean isSasl) implements Outbound {}

  record Sasl(SaslPerformative body) implements Outbound {}

  record Heartbeat() implements Outbound {}

  record Plain(int channel, Performative body) implements Outbound {}

  /** A transfer, with a part of a message that has so many bytes. */
  record Payload(int channel, Transfer body, List<ByteBuffer> slices, int bytes)
      implements Outbound {}

  /** The end of the connection, in whatever form the stage that it has reached allows. */
  record Farewell(BrokerException failure) implements Outbound {}
}
