package io.spillway.wire;

import io.spillway.config.TlsSettings;
import java.io.IOException;
import java.io.InputStream;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.util.Objects;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** Sets up TLS for either end of a link. */
public final class Tls {
  private Tls() {}

  /**
   * Loads the stores. Without a trust store, the JDK's is used.
   *
   * @throws IllegalArgumentException naming the store that cannot be used
   */
  public static SSLContext context(TlsSettings settings) {
    TlsSettings.Store keys = settings.keys();
    TlsSettings.Store trust = settings.trust();
    TlsSettings.Store loading = keys;
    try {
      var keyManagers = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      keyManagers.init(load(keys), password(keys));
      loading = trust;
      var trustManagers =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trustManagers.init(load(trust));
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keyManagers.getKeyManagers(), trustManagers.getTrustManagers(), null);
      return context;
    } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
      String store = Objects.toString(loading, "JDK's trust store");
      throw new IllegalArgumentException("The " + store + " cannot be used: " + e.getMessage(), e);
    }
  }

  private static @Nullable KeyStore load(TlsSettings.@Nullable Store store)
      throws IOException, GeneralSecurityException {
    if (store == null) {
      return null;
    }
    KeyStore loaded = read(store);
    if (loaded.size() == 0) {
      throw new KeyStoreException("it holds nothing that can be read without its password");
    }
    return loaded;
  }

  private static KeyStore read(TlsSettings.Store store)
      throws IOException, GeneralSecurityException {
    if (store.resource() == null) {
      return KeyStore.getInstance(store.file().toFile(), password(store));
    }
    try (InputStream in = store.resource().toURL().openStream()) {
      KeyStore loaded = KeyStore.getInstance("PKCS12"); // It reads JKS too.
      loaded.load(in, password(store));
      return loaded;
    }
  }

  private static char @Nullable [] password(TlsSettings.@Nullable Store store) {
    return store == null || store.password() == null ? null : store.password().toCharArray();
  }
}
