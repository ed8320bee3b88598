package io.spillway.config;

import java.net.URI;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The key and trust stores of one end of a TLS link. {@link Setting} says what each means. */
public record TlsSettings(@Nullable Store keys, @Nullable Store trust) {
  /**
   * A PKCS #12 or JKS file.
   *
   * @param key the setting or system property that names it
   * @param resource where it is read from, if it is on the class path instead
   */
  public record Store(String key, Path file, @Nullable String password, @Nullable URI resource) {
    @Override
    public String toString() {
      return key + " " + Printable.quote(resource != null ? resource.toString() : file.toString());
    }
  }

  /** Reads the stores whose keys have a prefix. */
  static TlsSettings of(Settings given, String prefix) {
    return new TlsSettings(
        store(given, prefix + Setting.KEY_STORE.key(), prefix + Setting.KEY_STORE_PASSWORD.key()),
        store(
            given,
            prefix + Setting.TRUST_STORE.key(),
            prefix + Setting.TRUST_STORE_PASSWORD.key()));
  }

  private static @Nullable Store store(Settings given, String file, String password) {
    return given.given(file) instanceof Path path
        ? new Store(file, path, (String) given.given(password), null)
        : null;
  }
}
