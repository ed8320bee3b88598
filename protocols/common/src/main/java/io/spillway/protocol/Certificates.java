package io.spillway.protocol;

import io.netty.channel.Channel;
import io.netty.handler.ssl.SslHandler;
import javax.naming.InvalidNameException;
import javax.naming.ldap.LdapName;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.jspecify.annotations.Nullable;

/** Reads who a TLS client is. */
public final class Certificates {
  private Certificates() {}

  /** Tells whether the client has proved a trusted certificate to be its own. */
  public static boolean isShown(Channel channel) {
    SslHandler tls = channel.pipeline().get(SslHandler.class);
    try {
      return tls != null && tls.engine().getSession().getPeerCertificates().length > 0;
    } catch (SSLPeerUnverifiedException e) {
      return false;
    }
  }

  /** Returns the common name in the certificate that the client has proved to be its own. */
  public static @Nullable String nameOfClient(Channel channel) {
    SslHandler tls = channel.pipeline().get(SslHandler.class);
    try {
      String subject = tls == null ? "" : tls.engine().getSession().getPeerPrincipal().getName();
      return new LdapName(subject)
          .getRdns().stream()
              .filter(part -> part.getType().equalsIgnoreCase("CN"))
              .map(part -> part.getValue().toString())
              .reduce((outer, inner) -> inner)
              .orElse(null);
    } catch (SSLPeerUnverifiedException | InvalidNameException e) {
      return null;
    }
  }
}
