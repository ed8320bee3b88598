package io.spillway.server.runtime;

import io.spillway.config.ClusterSettings;
import io.spillway.config.Settings;
import io.spillway.config.TlsSettings;
import io.spillway.wire.Tls;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Set;
import javax.net.ssl.X509TrustManager;

/** What the stores for TLS between nodes hold. Both are empty if there is none. */
record NodeCertificates(Set<X509Certificate> own, Set<X509Certificate> trusted) {
  /** Throws {@link IllegalArgumentException} for a store or a cluster's setting that is wrong. */
  static NodeCertificates read(Settings settings) {
    ClusterSettings cluster = ClusterSettings.of(settings);
    TlsSettings.Store keys = cluster == null ? null : cluster.tls().keys();
    if (cluster == null || keys == null) {
      return new NodeCertificates(Set.of(), Set.of());
    }
    var trust = (X509TrustManager) Tls.trustManagers(cluster.tls())[0];
    return new NodeCertificates(
        Set.copyOf(Tls.certificates(keys)), Set.copyOf(List.of(trust.getAcceptedIssuers())));
  }
}
