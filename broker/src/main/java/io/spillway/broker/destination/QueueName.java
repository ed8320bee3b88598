package io.spillway.broker.destination;

import io.spillway.message.Address;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A queue's name, without the option that ActiveMQ's users append to ask for exclusive use. */
record QueueName(String name, boolean exclusive) {
  private static final String CONSUMER = "Consumer.";
  private static final String VIRTUAL_TOPIC = ".VirtualTopic.";
  private static final List<String> OPTIONS =
      List.of(
          "consumer.exclusive=true",
          "exclusive=true",
          "consumer.exclusive=false",
          "exclusive=false");

  /** Anything else after a question mark is simply part of the name. */
  static QueueName parse(String text) {
    int mark = text.lastIndexOf('?');
    String option = mark <= 0 ? "" : text.substring(mark + 1).strip().toLowerCase(Locale.ROOT);
    return OPTIONS.contains(option)
        ? new QueueName(text.substring(0, mark), option.endsWith("true"))
        : new QueueName(text, false);
  }

  /** Returns {@code VirtualTopic.X} for {@code Consumer.APP.VirtualTopic.X}, and otherwise null. */
  static @Nullable Address virtualTopicOf(String name) {
    int dot = name.startsWith(CONSUMER) ? name.indexOf('.', CONSUMER.length()) : -1;
    return dot >= 0 && name.startsWith(VIRTUAL_TOPIC, dot)
        ? Address.topic(name.substring(dot + 1))
        : null;
  }
}
