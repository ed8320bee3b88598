package io.spillway.protocol.amqp;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.spillway.config.Printable;
import io.spillway.link.BrokerException;
import io.spillway.link.BrokerException.Reason;
import io.spillway.protocol.Credentials;
import io.spillway.protocol.ServedSocket;
import io.spillway.protocol.amqp.codec.Outbound;
import io.spillway.wire.ProtocolViolationException;
import org.apache.qpid.protonj2.buffer.ProtonBuffer;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.security.SaslChallenge;
import org.apache.qpid.protonj2.types.security.SaslInit;
import org.apache.qpid.protonj2.types.security.SaslMechanisms;
import org.apache.qpid.protonj2.types.security.SaslPerformative;
import org.apache.qpid.protonj2.types.security.SaslResponse;
import org.jspecify.annotations.Nullable;

/** The server's side of SASL, up to the credentials. Owned by the event loop. */
final class SaslExchange {
  private static final Symbol PLAIN = Symbol.valueOf("PLAIN");
  private static final Symbol ANONYMOUS = Symbol.valueOf("ANONYMOUS");
  private static final Symbol EXTERNAL = Symbol.valueOf("EXTERNAL");

  private final ServedSocket<Outbound> socket;
  private final @Nullable String certifiedName;
  private boolean challenged;

  SaslExchange(ServedSocket<Outbound> socket, @Nullable String certifiedName) {
    this.socket = socket;
    this.certifiedName = certifiedName;
  }

  void offerMechanisms() {
    Symbol[] offered =
        certifiedName == null
            ? new Symbol[] {PLAIN, ANONYMOUS}
            : new Symbol[] {EXTERNAL, PLAIN, ANONYMOUS};
    socket.out().send(new Outbound.Sasl(new SaslMechanisms().setSaslServerMechanisms(offered)));
  }

  /** Returns null if the client has been asked for more. */
  @Nullable Credentials take(SaslPerformative frame) {
    if (challenged && frame instanceof SaslResponse response) {
      return plain(response.getResponse());
    }
    if (challenged || !(frame instanceof SaslInit init)) {
      throw new ProtocolViolationException("it sent a SASL frame out of turn");
    }
    Symbol mechanism = init.getMechanism();
    if (ANONYMOUS.equals(mechanism) || (EXTERNAL.equals(mechanism) && certifiedName != null)) {
      return new Credentials(null, null, certifiedName);
    }
    if (!PLAIN.equals(mechanism)) {
      throw refusal("The SASL mechanism " + Printable.quote("" + mechanism) + " is not offered.");
    }
    ProtonBuffer response = init.getInitialResponse();
    if (response != null && response.isReadable()) {
      return plain(response);
    }
    challenged = true;
    var empty = new SaslChallenge().setChallenge(new Binary(new byte[0]));
    socket.out().send(new Outbound.Sasl(empty));
    return null;
  }

  /** Reads RFC 4616's three parts: whom to act as, the user, and the password. */
  private Credentials plain(@Nullable ProtonBuffer response) {
    String[] parts = (response == null ? "" : response.toString(UTF_8)).split("\0", -1);
    if (parts.length != 3) {
      throw refusal("A SASL PLAIN response must have three parts.");
    }
    if (!parts[0].isEmpty() && !parts[0].equals(parts[1])) {
      throw refusal("A user cannot log in to act as another.");
    }
    return new Credentials(parts[1].isEmpty() ? null : parts[1], parts[2], certifiedName);
  }

  private static BrokerException refusal(String why) {
    return new BrokerException(Reason.SECURITY, why);
  }
}
