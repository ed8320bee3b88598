package io.spillway.config;

import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Rewrites ActiveMQ's other ways to write a URL into those that {@link BrokerUrl} reads. */
final class ActiveMqUrls {
  /** These name how Classic's server does its I/O, and are plain TCP or TLS to a client. */
  private static final Pattern SCHEME =
      Pattern.compile("(?i)(^|^failover:(?://)?|[(,]\\s*+)(?:auto\\+nio|auto|nio)(\\+ssl)?://");

  private static final Pattern FAILOVER_TO_EMBEDDED =
      Pattern.compile("(?i)failover:(?://)?\\(?(vm://[^,()?]*+)(?:\\?([^()]*+))?\\)?(?:\\?(.*+))?");

  /** As in {@code vm:(broker:(CONNECTORS)/NAME?OPTIONS)?OPTIONS}. */
  private static final Pattern BROKER =
      Pattern.compile(
          "(?i)vm:(?://)?\\(?broker:(?://)?\\(([^()]*+)\\)(?:/([^?()]*+))?(?:\\?([^()]*+))?\\)?(?:\\?(.*+))?");

  /** Classic takes a {@code vm:} URL with no host for the broker {@code localhost}. */
  private static final Pattern NAMELESS =
      Pattern.compile("(?i)^vm:(?://(?=\\?)|localhost(?=\\?|$))");

  /** Artemis's other form of a list: {@code FIRST?OPTIONS#SECOND,THIRD}. */
  private static final Pattern FRAGMENT = Pattern.compile("(?i)(tcp://[^#]*+)#(tcp://.*+)");

  /** A list of Classic's without brackets, in which a member before the last has options. */
  private static final Pattern BARE_LIST =
      Pattern.compile(
          "(?i)failover:(?://)?(?!.*priorityURIs)([^(?]++\\?[^,]*+,\\s*+[\\w+]++://.*+)");

  private static final String BROKER_NAME = "brokerName=";

  private ActiveMqUrls() {}

  /** Both of ActiveMQ's clients take their default from these system properties. */
  static String byDefault() {
    return property(
        "BROKER_BIND_URL",
        "tcp://" + property("AMQ_HOST", "localhost") + ":" + property("AMQ_PORT", "61616"));
  }

  private static String property(String name, String otherwise) {
    return Stream.of("org.apache.activemq." + name, name)
        .map(key -> System.getProperty(key, ""))
        .filter(value -> !value.isBlank())
        .findFirst()
        .orElse(otherwise);
  }

  static String rewrite(String given) {
    String url = NAMELESS.matcher(given).replaceFirst("vm://localhost");
    Matcher bareList = BARE_LIST.matcher(url);
    if (bareList.matches()) {
      url = "failover:(" + bareList.group(1) + ")";
    }
    Matcher fragment = FRAGMENT.matcher(url);
    if (fragment.matches()) {
      return "(" + fragment.group(1) + "," + fragment.group(2) + ")";
    }
    Matcher broker = BROKER.matcher(url);
    if (broker.matches()) {
      return embedded(broker);
    }
    Matcher failover = FAILOVER_TO_EMBEDDED.matcher(url);
    if (failover.matches()) {
      return failover.group(1) + "?" + text(failover, 2) + "&" + text(failover, 3);
    }
    return SCHEME
        .matcher(url)
        .replaceAll(scheme -> scheme.group(2) == null ? "$1tcp://" : "$1ssl://");
  }

  private static String embedded(Matcher url) {
    if (!url.group(1).isBlank()) {
      throw new IllegalArgumentException(
          "A vm: URL cannot open a port. Use vm://NAME, and BrokerListener.start from spillway-server.");
    }
    String name = "localhost";
    StringBuilder query = new StringBuilder();
    for (String option : text(url, 3).split("&", -1)) {
      if (option.startsWith(BROKER_NAME)) {
        name = option.substring(BROKER_NAME.length());
      } else if (!option.isBlank()) {
        query.append("broker.").append(option.strip()).append('&');
      }
    }
    return "vm://" + (text(url, 2).isEmpty() ? name : url.group(2)) + "?" + query + text(url, 4);
  }

  private static String text(Matcher matcher, int group) {
    return Objects.requireNonNullElse(matcher.group(group), "");
  }
}
