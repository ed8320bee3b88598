package io.spillway.ra.outbound;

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
import jakarta.resource.ResourceException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Carries a failure between the container's exceptions, JMS's checked ones and its unchecked. */
final class Failures {
  /** Each checked exception that has an unchecked twin, with the way to make that. */
  private static final Map<Class<? extends JMSException>, Twin> TWINS =
      Map.of(
          jakarta.jms.IllegalStateException.class, IllegalStateRuntimeException::new,
          InvalidClientIDException.class, InvalidClientIDRuntimeException::new,
          InvalidDestinationException.class, InvalidDestinationRuntimeException::new,
          InvalidSelectorException.class, InvalidSelectorRuntimeException::new,
          JMSSecurityException.class, JMSSecurityRuntimeException::new,
          MessageFormatException.class, MessageFormatRuntimeException::new,
          MessageNotWriteableException.class, MessageNotWriteableRuntimeException::new,
          ResourceAllocationException.class, ResourceAllocationRuntimeException::new,
          TransactionInProgressException.class, TransactionInProgressRuntimeException::new,
          TransactionRolledBackException.class, TransactionRolledBackRuntimeException::new);

  private interface Twin {
    JMSRuntimeException of(@Nullable String text, @Nullable String code, Throwable cause);
  }

  interface Call<T> {
    T call() throws JMSException;
  }

  interface NullableCall<T> {
    @Nullable T call() throws JMSException;
  }

  interface Action {
    void run() throws JMSException;
  }

  private Failures() {}

  static <T> T get(Call<T> call) {
    try {
      return call.call();
    } catch (JMSException e) {
      throw unchecked(e);
    }
  }

  static <T> @Nullable T getOrNull(NullableCall<T> call) {
    try {
      return call.call();
    } catch (JMSException e) {
      throw unchecked(e);
    }
  }

  static void run(Action action) {
    try {
      action.run();
    } catch (JMSException e) {
      throw unchecked(e);
    }
  }

  static JMSRuntimeException unchecked(JMSException e) {
    return TWINS
        .getOrDefault(e.getClass(), JMSRuntimeException::new)
        .of(e.getMessage(), e.getErrorCode(), e);
  }

  static ResourceException forContainer(JMSException e) {
    return e instanceof JMSSecurityException
        ? new jakarta.resource.spi.SecurityException(e.getMessage(), e)
        : new jakarta.resource.spi.EISSystemException(e.getMessage(), e);
  }

  /** Returns the provider's own exception if the container has only wrapped one. */
  static JMSException forApplication(ResourceException e) {
    for (Throwable cause = e; cause != null; cause = cause.getCause()) {
      if (cause instanceof JMSException original) {
        return original;
      }
    }
    var failure = new JMSException("The container failed the call. " + e.getMessage(), null, e);
    failure.initCause(e);
    return failure;
  }

  /** Refuses what section 12.2 of the specification forbids in a web or bean container. */
  static jakarta.jms.IllegalStateException forbidden(String what, String instead) {
    return new jakarta.jms.IllegalStateException(
        what + " is not allowed in a web or enterprise bean container. " + instead);
  }

  static jakarta.jms.IllegalStateException noListeners(String what) {
    return forbidden(what, "Use a message-driven bean.");
  }

  static jakarta.jms.IllegalStateException noAsyncSend() {
    return forbidden("An asynchronous send", "Send without a CompletionListener.");
  }

  static jakarta.jms.IllegalStateException closed(String what) {
    return new jakarta.jms.IllegalStateException("The " + what + " is closed. Create a new one.");
  }
}
