package io.spillway.broker.destination;

import io.spillway.broker.queue.MessageQueue;
import io.spillway.config.DestinationPattern;
import io.spillway.selector.Selector;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A subscription to an advisory topic. It is in no {@link TopicRoutes}, so no send can reach it.
 *
 * @param topic a name or a wildcard
 * @param except the topics that a wildcard leaves to the other members of its consumer's list
 */
public record AdvisorySubscription(
    String topic,
    @Nullable Selector selector,
    List<DestinationPattern> except,
    Client client,
    MessageQueue queue) {}
