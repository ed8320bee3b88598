package io.spillway.jndi;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.spillway.config.PropertiesReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.util.Collections;
import java.util.Hashtable;
import java.util.Objects;
import java.util.Properties;
import java.util.function.Predicate;
import javax.naming.ConfigurationException;
import javax.naming.Context;

/**
 * Reads each {@code jndi.properties} again, strictly. The JDK has read it before we are called, and
 * its values no longer show that a backslash was lost, two lines were joined or a key came twice.
 */
final class JndiFiles {
  private JndiFiles() {}

  static void checkFilesOf(Hashtable<?, ?> environment) throws ConfigurationException {
    ClassLoader loader =
        Objects.requireNonNullElseGet(
            Thread.currentThread().getContextClassLoader(), ClassLoader::getSystemClassLoader);
    try {
      for (URL file : Collections.list(loader.getResources("jndi.properties"))) {
        check(file, environment);
      }
    } catch (IOException e) {
      var failure = new ConfigurationException("Cannot read jndi.properties: " + e.getMessage());
      failure.setRootCause(e);
      throw failure;
    }
  }

  private static void check(URL file, Hashtable<?, ?> environment)
      throws IOException, ConfigurationException {
    byte[] bytes;
    try (InputStream in = file.openStream()) {
      bytes = in.readAllBytes();
    }
    try {
      var asTheJdkReadsIt = new Properties();
      asTheJdkReadsIt.load(new ByteArrayInputStream(bytes));
      // The file may be another provider's, or the program may have replaced its entries.
      Predicate<String> inEffect =
          key ->
              (JndiKeys.isOurs(key) || key.equals(Context.INITIAL_CONTEXT_FACTORY))
                  && asTheJdkReadsIt.containsKey(key)
                  && asTheJdkReadsIt.get(key).equals(environment.get(key));
      if (asTheJdkReadsIt.stringPropertyNames().stream().anyMatch(inEffect)) {
        PropertiesReader.read(new String(bytes, UTF_8), inEffect);
      }
    } catch (IllegalArgumentException e) {
      var refusal = new ConfigurationException(file + ": " + e.getMessage());
      refusal.setRootCause(e);
      throw refusal;
    }
  }
}
