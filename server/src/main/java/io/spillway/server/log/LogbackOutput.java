package io.spillway.server.log;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.LayoutBase;
import ch.qos.logback.core.encoder.LayoutWrappingEncoder;
import io.spillway.config.LogSettings;
import java.nio.charset.StandardCharsets;
import org.slf4j.LoggerFactory;
import org.slf4j.bridge.SLF4JBridgeHandler;

/** Sets Logback up in code, which spares each start the parsing of its XML and its patterns. */
final class LogbackOutput {
  private static final String OURS = "io.spillway";
  private static final String RATIS = "org.apache.ratis";
  private static final String AUDIT = "io.spillway.audit";

  private final LoggerContext context = (LoggerContext) LoggerFactory.getILoggerFactory();
  private final Logger root = context.getLogger(Logger.ROOT_LOGGER_NAME);
  private volatile LogSettings.Format format = LogSettings.Format.TEXT;

  LogbackOutput() {
    context.reset();
    var appender = new ConsoleAppender<ILoggingEvent>();
    appender.setContext(context);
    appender.setTarget("System.err");
    appender.setEncoder(newEncoder());
    appender.start();
    root.addAppender(appender);
    setLibraryLevel(Level.WARN);
    context.getLogger(OURS).setLevel(Level.INFO);
    context.getLogger(AUDIT).setLevel(Level.INFO);
  }

  private LayoutWrappingEncoder<ILoggingEvent> newEncoder() {
    var encoder = new LayoutWrappingEncoder<ILoggingEvent>();
    encoder.setContext(context);
    encoder.setCharset(StandardCharsets.UTF_8);
    encoder.setLayout(
        new LayoutBase<>() {
          @Override
          public String doLayout(ILoggingEvent event) {
            return format == LogSettings.Format.JSON ? JsonLine.of(event) : TextLine.of(event);
          }
        });
    encoder.start();
    return encoder;
  }

  synchronized void apply(LogSettings settings) {
    format = settings.format();
    setLibraryLevel(Level.toLevel(settings.libraryLevel().name()));
    context.getLogger(OURS).setLevel(Level.toLevel(settings.level().name()));
    // The JDK and gRPC log through java.util.logging, which has an output and a format of its own.
    if (!SLF4JBridgeHandler.isInstalled()) {
      SLF4JBridgeHandler.removeHandlersForRootLogger();
      SLF4JBridgeHandler.install();
    }
  }

  private void setLibraryLevel(Level level) {
    root.setLevel(level);
    // Ratis warns every second while a node is down, which the node's own log says once.
    context.getLogger(RATIS).setLevel(level.equals(Level.WARN) ? Level.ERROR : level);
  }

  LogSettings.Format format() {
    return format;
  }
}
