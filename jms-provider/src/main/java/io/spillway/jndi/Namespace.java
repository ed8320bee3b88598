package io.spillway.jndi;

import io.spillway.config.Printable;
import java.util.NavigableMap;
import java.util.SortedSet;
import java.util.StringJoiner;
import java.util.TreeSet;
import javax.naming.Context;
import javax.naming.NameNotFoundException;
import javax.naming.NamingException;
import org.jspecify.annotations.Nullable;

/**
 * The bound objects by their full names. A subcontext is a prefix of those that ends with {@code
 * /}, and the root is the empty prefix. Immutable.
 */
record Namespace(NavigableMap<String, Object> objects) {
  private static final String DYNAMIC_QUEUES = "dynamicQueues/";
  private static final String DYNAMIC_TOPICS = "dynamicTopics/";

  /** The most names that an error lists. */
  private static final int MAX_LISTED = 100;

  @Nullable Object object(String name) throws NamingException {
    Object bound = objects.get(name);
    if (bound != null || isContext(name)) {
      return bound;
    }
    if (name.startsWith(DYNAMIC_QUEUES)) {
      return AdministeredObjects.queue(name, name.substring(DYNAMIC_QUEUES.length()));
    }
    if (name.startsWith(DYNAMIC_TOPICS)) {
      return AdministeredObjects.topic(name, name.substring(DYNAMIC_TOPICS.length()));
    }
    return null;
  }

  boolean isContext(String name) {
    String prefix = prefixOf(name);
    if (prefix.isEmpty() || prefix.equals(DYNAMIC_QUEUES) || prefix.equals(DYNAMIC_TOPICS)) {
      return true;
    }
    String first = objects.ceilingKey(prefix);
    return first != null && first.startsWith(prefix);
  }

  /** What the names within a context start with. */
  static String prefixOf(String context) {
    return (context.isEmpty() || context.endsWith("/")) ? context : context + "/";
  }

  /** The first part of each name that goes on from the prefix. */
  SortedSet<String> childrenOf(String prefix) {
    SortedSet<String> children = new TreeSet<>();
    SortedSet<String> names = new TreeSet<>(objects.keySet());
    names.add(DYNAMIC_QUEUES);
    names.add(DYNAMIC_TOPICS);
    for (String name : names) {
      if (name.startsWith(prefix) && !name.equals(prefix)) {
        int slash = name.indexOf('/', prefix.length() + 1);
        children.add(name.substring(prefix.length(), slash < 0 ? name.length() : slash));
      }
    }
    return children;
  }

  NameNotFoundException notFound(String name) {
    StringJoiner bound = new StringJoiner(", ");
    objects.keySet().stream().limit(MAX_LISTED).map(Printable::quote).forEach(bound::add);
    if (objects.size() > MAX_LISTED) {
      bound.add((objects.size() - MAX_LISTED) + " more");
    }
    bound.add(DYNAMIC_QUEUES + "NAME and " + DYNAMIC_TOPICS + "NAME");
    return new NameNotFoundException(
        ("Nothing is bound to %s. These names are: %s. The keys queue.NAME, topic.NAME and"
                + " connectionFactory.NAME bind more, and %s binds the default factories.")
            .formatted(Printable.quote(name), bound, Context.PROVIDER_URL));
  }
}
