package io.spillway.broker.destination;

import java.util.List;
import java.util.Locale;

/** A queue's name, without the option that ActiveMQ's users append to ask for exclusive use. */
record QueueName(String name, boolean exclusive) {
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
}
