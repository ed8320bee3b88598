package io.spillway.ra.inbound;

import io.spillway.ra.connect.LoginSource;
import io.spillway.ra.connect.PropertyText;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.Topic;
import jakarta.resource.spi.InvalidPropertyException;
import java.time.Duration;
import javax.naming.InitialContext;
import javax.naming.NamingException;

/** Resolves the JNDI names among activation properties, on the container's own thread. */
final class Lookups {
  /** WildFly binds administered objects and starts beans in parallel, in no fixed order. */
  private static final Duration LOOKUP_TIMEOUT = Duration.ofSeconds(5);

  private static final long PAUSE_MILLIS = 100;

  record Found(String name, boolean topic) {}

  private Lookups() {}

  static Found destination(String property, String name) throws InvalidPropertyException {
    Object bound = lookUp(property, name);
    try {
      if (bound instanceof Queue queue) {
        return new Found(queue.getQueueName(), false);
      }
      if (bound instanceof Topic topic) {
        return new Found(topic.getTopicName(), true);
      }
    } catch (JMSException e) {
      throw PropertyText.refused(property, e);
    }
    throw wrongKind(property, name, bound, "a queue or topic");
  }

  static LoginSource factory(String name) throws InvalidPropertyException {
    String property = "connectionFactoryLookup";
    Object bound = lookUp(property, name);
    if (bound instanceof LoginSource factory) {
      return factory;
    }
    throw wrongKind(property, name, bound, "a connection factory of this resource adapter");
  }

  @SuppressWarnings("BanJNDI") // The name is the deployer's, and the specification asks for this.
  private static Object lookUp(String property, String name) throws InvalidPropertyException {
    long deadlineNanos = System.nanoTime() + LOOKUP_TIMEOUT.toNanos();
    while (true) {
      try {
        return InitialContext.doLookup(name);
      } catch (NamingException e) {
        if (System.nanoTime() - deadlineNanos >= 0 || !pause()) {
          InvalidPropertyException refusal =
              PropertyText.invalid(
                  property, "is '" + name + "', which cannot be looked up in JNDI. " + e);
          refusal.initCause(e);
          throw refusal;
        }
      }
    }
  }

  private static boolean pause() {
    try {
      Thread.sleep(PAUSE_MILLIS);
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  private static InvalidPropertyException wrongKind(
      String property, String name, Object bound, String expected) {
    return PropertyText.invalid(
        property,
        "is '%s', which is a %s and not %s.".formatted(name, bound.getClass().getName(), expected));
  }
}
