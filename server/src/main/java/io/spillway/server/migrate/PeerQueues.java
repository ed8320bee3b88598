package io.spillway.server.migrate;

import io.spillway.config.DestinationPattern;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.OptionalLong;

/** What ActiveMQ Classic's and Artemis's queues do beyond what JMS says. */
final class PeerQueues {
  /** Classic's default {@code maxBrowsePageSize}, at which a browser can end without a word. */
  static final int CLASSIC_BROWSE_LIMIT = 400;

  /** Classic's default {@code maxPageSize}: how far into a queue it looks for a selector. */
  static final int CLASSIC_PAGE_SIZE = 200;

  private PeerQueues() {}

  static boolean isClassic(Queue queue) {
    return PeerMessages.isOf(PeerMessages.CLASSIC, JavaxBridge.unwrap(queue));
  }

  private static boolean isArtemis(Queue queue) {
    return PeerMessages.isOf(PeerMessages.ARTEMIS, JavaxBridge.unwrap(queue));
  }

  /** Whether the name is a wildcard or a list, so that a consumer would mix several queues. */
  static boolean standsForSeveral(Queue queue) throws JMSException {
    String name = queue.getQueueName();
    if (isArtemis(queue)) {
      return DestinationPattern.isWildcard(name);
    }
    return name.contains(",")
        || DestinationPattern.isWildcard(isClassic(queue) ? name.replace('#', '_') : name);
  }

  /**
   * Returns all that the queue holds, with the delayed and unacknowledged messages that no browser
   * shows. Only Artemis tells a client that.
   */
  static OptionalLong depth(Session session, Queue queue) throws JMSException {
    if (!PeerMessages.isOf(PeerMessages.ARTEMIS, JavaxBridge.unwrap(session))) {
      return OptionalLong.empty();
    }
    Object core = PeerMessages.call(JavaxBridge.unwrap(session), "getCoreSession");
    Object name = PeerMessages.call(JavaxBridge.unwrap(queue), "getSimpleAddress");
    try {
      Object answer = core.getClass().getMethod("queueQuery", name.getClass()).invoke(core, name);
      return OptionalLong.of((long) PeerMessages.call(answer, "getMessageCount"));
    } catch (ReflectiveOperationException e) {
      throw PeerMessages.unreadable(core, e);
    }
  }
}
