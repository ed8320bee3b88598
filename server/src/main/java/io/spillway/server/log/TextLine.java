package io.spillway.server.log;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import io.spillway.config.Printable;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;

/** An event as a line for people. No text that it quotes can pass for another event. */
final class TextLine {
  static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("yyyy-MM-dd'T'HH:mm:ss.SSSXXX").withZone(ZoneId.systemDefault());

  private TextLine() {}

  static String of(ILoggingEvent event) {
    String logger = event.getLoggerName();
    var text =
        new StringBuilder(TIME.format(event.getInstant()))
            .append(' ')
            .append(event.getLevel())
            .append(' ')
            .append(logger.substring(logger.lastIndexOf('.') + 1))
            .append(" - ")
            .append(Printable.escape(String.valueOf(event.getFormattedMessage())))
            .append(System.lineSeparator());
    for (String line : ThrowableProxyUtil.asString(event.getThrowableProxy()).lines().toList()) {
      text.append("  ").append(Printable.escape(line.replace("\t", "  ")));
      text.append(System.lineSeparator());
    }
    return text.toString();
  }
}
