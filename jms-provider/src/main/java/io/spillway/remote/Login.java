package io.spillway.remote;

import io.spillway.link.BrokerException;
import io.spillway.wire.FrameWriter;
import io.spillway.wire.Op;
import io.spillway.wire.Protocol;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The credentials of a connection.
 *
 * @param token a secret that stays the same when the connection fails over, by which the broker
 *     knows which old socket to close
 */
record Login(UUID token, @Nullable String user, @Nullable String password) {
  FrameWriter toFrame() {
    var frame =
        new FrameWriter(Op.LOGIN, 0).request(1).putId(token).putText(user).putText(password);
    frame.putFlag(true); // This client knows body pointers.
    if (frame.headLength() > Protocol.MAX_LOGIN_BYTES) {
      throw new BrokerException(
          BrokerException.Reason.SECURITY,
          "The user name and password are too long: a login has at most %s bytes."
              .formatted(Protocol.MAX_LOGIN_BYTES));
    }
    return frame;
  }

  @Override
  public String toString() {
    return "Login[" + user + "]";
  }
}
