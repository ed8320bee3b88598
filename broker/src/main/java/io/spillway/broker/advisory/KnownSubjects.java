package io.spillway.broker.advisory;

import io.spillway.config.DestinationPattern;
import io.spillway.message.Address;
import io.spillway.message.Advisory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What the publisher has reported so far, from which it counts and replays. The broker has no
 * object for a topic, so this also decides when one exists. Owned by the publisher's thread.
 */
final class KnownSubjects {
  /** A topic that nothing uses stays known for a while, or each short-lived producer would flap. */
  private static final int MAX_UNUSED_TOPICS = 1000;

  private final BiConsumer<Subject, Boolean> onChange;
  private final Map<Long, Subject> byId = new LinkedHashMap<>();
  private final Map<Address, Integer> consumers = new HashMap<>();
  private final Map<Address, Integer> producers = new HashMap<>();
  private final Map<Address, DestinationPattern> wildcards = new HashMap<>(); // Of consumers.
  private final Map<Address, Integer> topicUses = new LinkedHashMap<>();
  private final Set<Address> unusedTopics = new LinkedHashSet<>();

  /** The callback gets each subject that comes or goes, once the counts include that. */
  KnownSubjects(BiConsumer<Subject, Boolean> onChange) {
    this.onChange = onChange;
  }

  /** Takes a change, unless it is known already. */
  void apply(Subject subject, boolean added) {
    if (added
        ? byId.putIfAbsent(subject.id(), subject) != null
        : byId.remove(subject.id()) == null) {
      return;
    }
    int step = added ? 1 : -1;
    Address topic = topicUsedBy(subject);
    if (topic != null) {
      useTopic(topic, step);
    }
    if (subject instanceof Subject.Producer producer) {
      count(producers, producer.destination(), step);
    } else if (subject instanceof Subject.Consumer consumer) {
      Address source = consumer.destination();
      if (count(consumers, source, step) == 0) {
        wildcards.remove(source);
      } else if (isWildcard(source)) {
        wildcards.computeIfAbsent(source, first -> DestinationPattern.of(source.name()));
      }
    }
    if (!(subject instanceof Subject.TopicUse)) {
      onChange.accept(subject, added);
    }
  }

  /** Makes the changes that lead to just these subjects. */
  void replaceWith(List<Subject> subjects) {
    Set<Long> ids = new HashSet<>();
    subjects.forEach(subject -> ids.add(subject.id()));
    for (Subject known : List.copyOf(byId.values())) {
      if (!ids.contains(known.id())) {
        apply(known, false);
      }
    }
    subjects.forEach(subject -> apply(subject, true));
  }

  private static @Nullable Address topicUsedBy(Subject subject) {
    Address address =
        subject instanceof Subject.TopicUse use
            ? use.topic()
            : subject instanceof Subject.Producer producer ? producer.destination() : null;
    return address != null
            && address.kind() == Address.Kind.TOPIC
            && !Advisory.isTopic(address)
            && !isWildcard(address)
        ? address
        : null;
  }

  static boolean isWildcard(Address address) {
    return !address.isTemporary() && DestinationPattern.isWildcard(address.name());
  }

  private void useTopic(Address topic, int step) {
    boolean known = topicUses.containsKey(topic) || unusedTopics.remove(topic);
    if (count(topicUses, topic, step) == 0) {
      unusedTopics.add(topic);
    }
    if (!known) {
      onChange.accept(subjectOf(topic), true);
    }
    if (unusedTopics.size() > MAX_UNUSED_TOPICS) {
      Address oldest = unusedTopics.iterator().next();
      unusedTopics.remove(oldest);
      onChange.accept(subjectOf(oldest), false);
    }
  }

  private static Subject subjectOf(Address topic) {
    return new Subject.Destination(0, topic, 0);
  }

  private static int count(Map<Address, Integer> counts, Address address, int step) {
    counts.merge(address, step, (old, more) -> old + more == 0 ? null : old + more);
    return counts.getOrDefault(address, 0);
  }

  /** Counts a destination's consumers, with those whose wildcard covers it. */
  int consumersOf(Address destination) {
    int count = consumers.getOrDefault(destination, 0);
    for (Map.Entry<Address, DestinationPattern> wildcard : wildcards.entrySet()) {
      if (wildcard.getKey().kind() == destination.kind()
          && !wildcard.getKey().equals(destination)
          && wildcard.getValue().covers(destination.name())) {
        count += consumers.getOrDefault(wildcard.getKey(), 0);
      }
    }
    return count;
  }

  int producersOf(Address destination) {
    return producers.getOrDefault(destination, 0);
  }

  /** Returns what a new subscriber is to be told of. */
  List<Subject> all() {
    List<Subject> all = new ArrayList<>();
    unusedTopics.forEach(topic -> all.add(subjectOf(topic)));
    topicUses.keySet().forEach(topic -> all.add(subjectOf(topic)));
    byId.values().stream().filter(each -> !(each instanceof Subject.TopicUse)).forEach(all::add);
    return all;
  }
}
