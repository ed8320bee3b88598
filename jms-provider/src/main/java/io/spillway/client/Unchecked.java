package io.spillway.client;

import jakarta.jms.IllegalStateException;
import jakarta.jms.IllegalStateRuntimeException;
import jakarta.jms.InvalidClientIDException;
import jakarta.jms.InvalidClientIDRuntimeException;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.InvalidDestinationRuntimeException;
import jakarta.jms.InvalidSelectorException;
import jakarta.jms.InvalidSelectorRuntimeException;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.JMSSecurityRuntimeException;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageFormatRuntimeException;
import jakarta.jms.MessageNotWriteableException;
import jakarta.jms.MessageNotWriteableRuntimeException;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.ResourceAllocationRuntimeException;
import jakarta.jms.TransactionInProgressException;
import jakarta.jms.TransactionInProgressRuntimeException;
import jakarta.jms.TransactionRolledBackException;
import jakarta.jms.TransactionRolledBackRuntimeException;
import org.jspecify.annotations.Nullable;

/** Converts checked JMS exceptions to the unchecked ones of the simplified API. */
public final class Unchecked {
  /** A call to the classic API that returns a value. */
  @FunctionalInterface
  public interface Call<T> {
    T call() throws JMSException;
  }

  /** A call to the classic API that may return null. */
  @FunctionalInterface
  public interface NullableCall<T> {
    @Nullable T call() throws JMSException;
  }

  /** A call to the classic API that returns nothing. */
  @FunctionalInterface
  public interface Action {
    void run() throws JMSException;
  }

  private Unchecked() {}

  public static <T> @Nullable T getOrNull(NullableCall<T> call) {
    try {
      return call.call();
    } catch (JMSException e) {
      throw from(e);
    }
  }

  public static <T> T get(Call<T> call) {
    try {
      return call.call();
    } catch (JMSException e) {
      throw from(e);
    }
  }

  public static void run(Action action) {
    try {
      action.run();
    } catch (JMSException e) {
      throw from(e);
    }
  }

  public static JMSRuntimeException from(JMSException e) {
    String text = e.getMessage();
    String code = e.getErrorCode();
    if (e instanceof IllegalStateException) {
      return new IllegalStateRuntimeException(text, code, e);
    } else if (e instanceof InvalidClientIDException) {
      return new InvalidClientIDRuntimeException(text, code, e);
    } else if (e instanceof InvalidDestinationException) {
      return new InvalidDestinationRuntimeException(text, code, e);
    } else if (e instanceof InvalidSelectorException) {
      return new InvalidSelectorRuntimeException(text, code, e);
    } else if (e instanceof JMSSecurityException) {
      return new JMSSecurityRuntimeException(text, code, e);
    } else if (e instanceof MessageFormatException) {
      return new MessageFormatRuntimeException(text, code, e);
    } else if (e instanceof MessageNotWriteableException) {
      return new MessageNotWriteableRuntimeException(text, code, e);
    } else if (e instanceof ResourceAllocationException) {
      return new ResourceAllocationRuntimeException(text, code, e);
    } else if (e instanceof TransactionInProgressException) {
      return new TransactionInProgressRuntimeException(text, code, e);
    } else if (e instanceof TransactionRolledBackException) {
      return new TransactionRolledBackRuntimeException(text, code, e);
    }
    return new JMSRuntimeException(text, code, e);
  }
}
