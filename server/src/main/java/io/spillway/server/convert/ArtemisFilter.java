package io.spillway.server.convert;

import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Translates Artemis's core filters, which have their own names for headers, into selectors. */
public final class ArtemisFilter {
  private static final Pattern STRING_OR_NAME =
      Pattern.compile("'[^']*+'|\\p{javaJavaIdentifierStart}\\p{javaJavaIdentifierPart}*+");

  private static final Map<String, String> HEADERS =
      Map.of(
          "AMQPriority", "JMSPriority",
          "AMQTimestamp", "JMSTimestamp",
          "AMQExpiration", "JMSExpiration",
          "AMQUserID", "JMSMessageID",
          "AMQCorrelationID", "JMSCorrelationID",
          "AMQGroupID", "JMSXGroupID",
          "AMQDurable", "JMSDeliveryMode");

  private static final Map<String, String> DELIVERY_MODES =
      Map.of("'DURABLE'", "'PERSISTENT'", "'NON_DURABLE'", "'NON_PERSISTENT'");

  private ArtemisFilter() {}

  /** Throws {@link IllegalArgumentException} if the filter asks for what JMS has no name for. */
  public static String toSelector(String filter) {
    boolean asksForMode = filter.contains("AMQDurable");
    return STRING_OR_NAME
        .matcher(filter)
        .replaceAll(
            found -> {
              String word = found.group();
              if (word.equals("AMQSize") || word.equals("AMQAddress")) {
                throw new IllegalArgumentException("A selector has nothing like " + word + ".");
              }
              String other = asksForMode ? DELIVERY_MODES.getOrDefault(word, word) : word;
              return Matcher.quoteReplacement(HEADERS.getOrDefault(word, other));
            });
  }
}
