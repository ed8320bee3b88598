package io.spillway.protocol.amqp.codec;

import io.spillway.link.BrokerException;
import io.spillway.wire.ProtocolViolationException;
import java.util.Map;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.transactions.TransactionErrors;
import org.apache.qpid.protonj2.types.transport.AmqpError;
import org.apache.qpid.protonj2.types.transport.ConnectionError;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;

/** Gives the broker's refusals the names that AMQP has for them. */
public final class Errors {
  private static final int MAX_DESCRIPTION_LENGTH = 1000;

  private Errors() {}

  /** Returns the error for a link or a delivery. */
  public static ErrorCondition of(BrokerException failure) {
    Symbol condition =
        switch (failure.reason()) {
          case INVALID_DESTINATION -> AmqpError.NOT_FOUND;
          case INVALID_SELECTOR -> AmqpError.INVALID_FIELD;
          case INVALID_MESSAGE -> AmqpError.DECODE_ERROR;
          case INVALID_CLIENT_ID, IN_USE -> AmqpError.RESOURCE_LOCKED;
          case ILLEGAL_STATE -> AmqpError.NOT_ALLOWED;
          case SECURITY -> AmqpError.UNAUTHORIZED_ACCESS;
          case NO_ROOM -> AmqpError.RESOURCE_LIMIT_EXCEEDED;
          case ROLLED_BACK -> TransactionErrors.TRANSACTION_ROLLBACK;
          default -> AmqpError.INTERNAL_ERROR;
        };
    return new ErrorCondition(condition, describe(failure));
  }

  /** Returns the error that closes a connection. */
  static ErrorCondition closing(BrokerException failure) {
    if (failure.getCause() instanceof ProtocolViolationException) {
      return new ErrorCondition(ConnectionError.FRAMING_ERROR, describe(failure));
    }
    return switch (failure.reason()) {
      case INVALID_CLIENT_ID ->
          new ErrorCondition(
              AmqpError.INVALID_FIELD,
              describe(failure),
              Map.of(Symbol.valueOf("invalid-field"), Symbol.valueOf("container-id")));
      case UNAVAILABLE -> new ErrorCondition(ConnectionError.CONNECTION_FORCED, describe(failure));
      default -> of(failure);
    };
  }

  private static String describe(BrokerException failure) {
    String text = String.valueOf(failure.getMessage());
    return text.substring(0, Math.min(text.length(), MAX_DESCRIPTION_LENGTH));
  }
}
