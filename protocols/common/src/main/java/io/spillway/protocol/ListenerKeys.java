package io.spillway.protocol;

import io.spillway.config.PortSettings;
import io.spillway.config.Printable;
import io.spillway.config.TlsSettings;
import io.spillway.config.TlsSettings.Store;
import io.spillway.wire.Tls;
import java.io.IOException;
import java.nio.file.Files;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.security.UnrecoverableKeyException;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * Loads a listener's key and trust stores. The JDK takes stores with which no client can connect,
 * and fails each handshake later; here they stop the start, with the cause.
 */
final class ListenerKeys {
  private static final List<String> SERVER_USES =
      List.of(/* serverAuth */ "1.3.6.1.5.5.7.3.1", /* anyExtendedKeyUsage */ "2.5.29.37.0");

  private ListenerKeys() {}

  /** Returns null for a listener without TLS. Throws {@link IllegalArgumentException}. */
  static @Nullable PortKeys load(PortSettings settings) {
    Store keys = settings.tls().keys();
    if (keys == null) {
      return null;
    }
    List<X509Certificate> own = check(keys, ListenerKeys::checkKeys);
    Set<X509Certificate> trusted = Set.of();
    Store trust = settings.tls().trust();
    if (trust != null && settings.clientCertificates() != PortSettings.ClientCertificates.OFF) {
      trusted = Set.copyOf(check(trust, ListenerKeys::checkTrust));
    }
    SSLContext context = Tls.context(settings.tls());
    try {
      TrialHandshake.run(context, Tls.context(new TlsSettings(null, keys)));
    } catch (SSLException e) {
      throw unusable(
          keys,
          "a trial handshake failed ("
              + e.getMessage()
              + "). Its key must be RSA or EC, and belong to its certificate");
    }
    return new PortKeys(context, own, trusted);
  }

  private interface Check {
    /** Returns the certificates that count. */
    List<X509Certificate> run(Store store, KeyStore loaded) throws GeneralSecurityException;
  }

  private static List<X509Certificate> check(Store store, Check check) {
    if (!Files.isRegularFile(store.file())) {
      throw unusable(store, "there is no such file");
    }
    try {
      return check.run(store, KeyStore.getInstance(store.file().toFile(), passwordOf(store)));
    } catch (KeyStoreException e) {
      throw unusable(store, "it is not a PKCS #12 or JKS file. Convert PEM with 'openssl pkcs12'");
    } catch (IOException | GeneralSecurityException e) {
      throw unusable(
          store,
          e.getCause() instanceof UnrecoverableKeyException
              ? store.key() + "Password is wrong"
              : e.toString());
    }
  }

  /** The JDK may present any of the keys, so each must be sound. */
  private static List<X509Certificate> checkKeys(Store store, KeyStore loaded)
      throws GeneralSecurityException {
    if (store.password() == null) {
      throw unusable(store, "its " + store.key() + "Password is not set");
    }
    List<X509Certificate> chains = new ArrayList<>();
    for (String alias : Collections.list(loaded.aliases())) {
      if (loaded.entryInstanceOf(alias, KeyStore.PrivateKeyEntry.class)) {
        try {
          loaded.getKey(alias, passwordOf(store));
        } catch (UnrecoverableKeyException e) {
          throw unusable(
              store,
              "key %s has a password of its own. Give it the store's"
                  .formatted(Printable.quote(alias)));
        }
        Certificate[] chain = loaded.getCertificateChain(alias);
        checkChain(store, alias, chain);
        Stream.of(chain).map(X509Certificate.class::cast).forEach(chains::add);
      }
    }
    if (chains.isEmpty()) {
      throw unusable(store, "it has no private key, so it can serve only as a trust store");
    }
    return chains;
  }

  private static void checkChain(Store store, String alias, Certificate @Nullable [] chain)
      throws GeneralSecurityException {
    if (chain == null || chain.length == 0) {
      throw unusable(store, "key " + Printable.quote(alias) + " has no certificate");
    }
    for (int i = 0; i < chain.length; i++) {
      var link = (X509Certificate) chain[i];
      // A client goes by its own copy of the root.
      boolean isRoot =
          i > 0 && link.getSubjectX500Principal().equals(link.getIssuerX500Principal());
      String problem = isRoot ? null : problemWithDates(link);
      if (problem != null) {
        throw unusable(store, "for key " + Printable.quote(alias) + ", " + problem);
      }
    }
    var own = (X509Certificate) chain[0];
    List<String> uses = own.getExtendedKeyUsage();
    if (uses != null && Collections.disjoint(uses, SERVER_USES)) {
      throw unusable(store, nameOf(own) + " is not for servers: its key usage lacks serverAuth");
    }
  }

  private static List<X509Certificate> checkTrust(Store store, KeyStore loaded)
      throws KeyStoreException {
    List<X509Certificate> valid = new ArrayList<>();
    List<String> problems = new ArrayList<>();
    for (String alias : Collections.list(loaded.aliases())) {
      if (loaded.getCertificate(alias) instanceof X509Certificate certificate) {
        String problem = problemWithDates(certificate);
        if (problem == null) {
          valid.add(certificate);
        } else {
          problems.add(problem);
        }
      }
    }
    if (!valid.isEmpty()) {
      return valid;
    }
    String hint =
        store.password() == null ? " that can be read without " + store.key() + "Password" : "";
    throw unusable(
        store,
        problems.isEmpty()
            ? "it has no certificate to trust" + hint
            : "it has no valid certificate to trust: " + problems.get(0));
  }

  private static @Nullable String problemWithDates(X509Certificate certificate) {
    Instant now = Instant.now();
    Instant from = certificate.getNotBefore().toInstant();
    Instant until = certificate.getNotAfter().toInstant();
    if (now.isAfter(until)) {
      return nameOf(certificate) + " expired on " + until;
    }
    return now.isBefore(from)
        ? nameOf(certificate) + " is not valid until " + from + ", and the clock says " + now
        : null;
  }

  private static String nameOf(X509Certificate certificate) {
    return "certificate " + Printable.quote(certificate.getSubjectX500Principal().getName());
  }

  private static char @Nullable [] passwordOf(Store store) {
    String password = store.password();
    return password == null ? null : password.toCharArray();
  }

  private static IllegalArgumentException unusable(Store store, String cause) {
    return new IllegalArgumentException("The " + store + " cannot be used: " + cause + ".");
  }
}
