package io.spillway.wire;

import io.spillway.config.TlsSettings;
import java.io.IOException;
import java.io.InputStream;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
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
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keyManagers(settings), trustManagers(settings), null);
      return context;
    } catch (GeneralSecurityException e) {
      throw new IllegalArgumentException("TLS cannot be set up: " + e.getMessage(), e);
    }
  }

  /** Loads the key store, as {@link #context} does. */
  public static KeyManager[] keyManagers(TlsSettings settings) {
    try {
      var factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      factory.init(load(settings.keys()), password(settings.keys()));
      return factory.getKeyManagers();
    } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
      throw unusable(settings.keys(), e);
    }
  }

  /** Returns the certificates in the chains of the key store's keys. */
  public static List<X509Certificate> certificates(TlsSettings.Store keys) {
    try {
      KeyStore loaded = read(keys);
      List<X509Certificate> certificates = new ArrayList<>();
      for (String alias : Collections.list(loaded.aliases())) {
        Stream.ofNullable(loaded.getCertificateChain(alias))
            .flatMap(Stream::of)
            .forEach(certificate -> certificates.add((X509Certificate) certificate));
      }
      return certificates;
    } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
      throw unusable(keys, e);
    }
  }

  /** Loads the trust store, as {@link #context} does. */
  public static TrustManager[] trustManagers(TlsSettings settings) {
    try {
      var factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      factory.init(load(settings.trust()));
      return factory.getTrustManagers();
    } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
      throw unusable(settings.trust(), e);
    }
  }

  private static IllegalArgumentException unusable(
      TlsSettings.@Nullable Store store, Exception cause) {
    String name = Objects.toString(store, "JDK's trust store");
    return new IllegalArgumentException(
        "The " + name + " cannot be used: " + cause.getMessage(), cause);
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
