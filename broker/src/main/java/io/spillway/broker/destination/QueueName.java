package io.spillway.broker.destination;

import io.spillway.config.NameOptions;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A destination's name, and the options that {@link NameOptions} leaves on it for the broker.
 *
 * @param lastValueKey what the name expects of that setting; null if it does not say
 */
record QueueName(
    String name,
    boolean exclusive,
    int priority,
    @Nullable String lastValueKey,
    boolean retroactive) {
  /** Anything else after a question mark is simply part of the name. */
  static QueueName parse(String text) {
    var plain = new QueueName(text, false, 0, null, false);
    int mark = text.lastIndexOf('?');
    if (mark <= 0) {
      return plain;
    }
    boolean exclusive = false;
    int priority = 0;
    String lastValueKey = null;
    boolean retroactive = false;
    for (String option : text.substring(mark + 1).strip().split("&", -1)) {
      int equals = option.indexOf('=');
      String key = option.substring(0, Math.max(0, equals)).toLowerCase(Locale.ROOT);
      String value = option.substring(equals + 1);
      if ((key.equals("exclusive") || key.equals("consumer.exclusive")) && isFlag(value)) {
        exclusive = Boolean.parseBoolean(value);
      } else if (key.equals(NameOptions.PRIORITY) && isInt(value)) {
        priority = Integer.parseInt(value);
      } else if (key.equals(NameOptions.LAST_VALUE_KEY) && !value.isEmpty()) {
        lastValueKey = value;
      } else if (key.equals(NameOptions.RETROACTIVE) && isFlag(value)) {
        retroactive = Boolean.parseBoolean(value);
      } else {
        return plain;
      }
    }
    return new QueueName(text.substring(0, mark), exclusive, priority, lastValueKey, retroactive);
  }

  private static boolean isFlag(String value) {
    return value.equalsIgnoreCase("true") || value.equalsIgnoreCase("false");
  }

  private static boolean isInt(String value) {
    return value.matches("-?[0-9]{1,10}") && Long.parseLong(value) == (int) Long.parseLong(value);
  }
}
