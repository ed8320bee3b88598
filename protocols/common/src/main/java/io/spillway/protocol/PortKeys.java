package io.spillway.protocol;

import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Set;
import javax.net.ssl.SSLContext;

/** What a TLS port's stores held when they were last read. Safe for several threads. */
public final class PortKeys {
  private record Loaded(
      SSLContext context, List<X509Certificate> certificates, Set<X509Certificate> trusted) {}

  private volatile Loaded loaded;

  PortKeys(SSLContext context, List<X509Certificate> certificates, Set<X509Certificate> trusted) {
    this.loaded = new Loaded(context, List.copyOf(certificates), Set.copyOf(trusted));
  }

  public SSLContext context() {
    return loaded.context();
  }

  /** Returns the chain of each of the port's keys, each with the port's own certificate first. */
  public List<X509Certificate> certificates() {
    return loaded.certificates();
  }

  /** Returns the certificates by which the port accepts those of clients. */
  public Set<X509Certificate> trusted() {
    return loaded.trusted();
  }

  /** Has new connections use other keys. Open ones keep theirs. */
  public void replaceWith(PortKeys renewed) {
    loaded = renewed.loaded;
  }
}
