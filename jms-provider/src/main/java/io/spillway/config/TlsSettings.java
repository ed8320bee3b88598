package io.spillway.config;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The key and trust stores of one end of a TLS link. {@link Setting} says what each means. */
public record TlsSettings(@Nullable Store keys, @Nullable Store trust) {
  /** A PKCS #12 or JKS file. */
  public record Store(String key, Path file, @Nullable String password) {
    @Override
    public String toString() {
      return key + " " + Printable.quote(file.toString());
    }
  }

  static TlsSettings of(Settings given) {
    return new TlsSettings(
        store(given, Setting.KEY_STORE, Setting.KEY_STORE_PASSWORD),
        store(given, Setting.TRUST_STORE, Setting.TRUST_STORE_PASSWORD));
  }

  private static @Nullable Store store(Settings given, Setting file, Setting password) {
    return given.given(file) instanceof Path path
        ? new Store(file.key(), path, (String) given.given(password))
        : null;
  }
}
