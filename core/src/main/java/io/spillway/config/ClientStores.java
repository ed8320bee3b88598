package io.spillway.config;

import io.spillway.config.TlsSettings.Store;
import java.net.URI;
import java.net.URL;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Finds a client's key and trust stores in all the places where ActiveMQ's clients look. */
final class ClientStores {
  private static final String JDK = "javax.net.ssl.";

  /** What the system properties start with, Artemis's own first. */
  private static final List<String> PREFIXES = List.of("org.apache.activemq.ssl.", JDK);

  private ClientStores() {}

  static TlsSettings find(Settings given) {
    return new TlsSettings(
        store(given, Setting.KEY_STORE, Setting.KEY_STORE_PASSWORD),
        store(given, Setting.TRUST_STORE, Setting.TRUST_STORE_PASSWORD));
  }

  private static @Nullable Store store(Settings given, Setting file, Setting passwordSetting) {
    String password = (String) given.given(passwordSetting);
    for (String prefix : PREFIXES) {
      password = password != null ? password : System.getProperty(prefix + passwordSetting.key());
    }
    String written = given.asMap().get(file.key());
    if (written != null) {
      return locate(file.key(), written, password);
    }
    for (String prefix : PREFIXES) {
      String key = prefix + file.key();
      String value = System.getProperty(key, "");
      // NONE is the JDK's word for a store that is no file, such as a smart card.
      if (!value.isEmpty() && !value.equals("NONE")) {
        Store store = locate(key, value, System.getProperty(key + "Password", password));
        // The JDK reads its own trust store, whatever its type, and has defaults for it.
        return key.equals(JDK + Setting.TRUST_STORE.key()) && store.resource() == null
            ? null
            : store;
      }
    }
    return null;
  }

  private static Store locate(String key, String written, @Nullable String password) {
    Path file = ValueType.FILE.parse(written) instanceof Path parsed ? parsed : Path.of(written);
    ClassLoader loader =
        Objects.requireNonNullElse(
            Thread.currentThread().getContextClassLoader(), ClientStores.class.getClassLoader());
    URL resource =
        file.toFile().exists()
            ? null
            : loader.getResource(written.replaceFirst("^classpath:/?", ""));
    return new Store(
        key, file, password, resource == null ? null : URI.create(resource.toString()));
  }
}
