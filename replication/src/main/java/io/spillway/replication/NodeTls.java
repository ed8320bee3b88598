package io.spillway.replication;

import io.spillway.config.ClusterMember;
import io.spillway.config.TlsSettings;
import io.spillway.wire.Tls;
import java.net.InetSocketAddress;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.grpc.GrpcTlsConfig;
import org.apache.ratis.grpc.GrpcUtil;
import org.apache.ratis.thirdparty.io.grpc.netty.NettyChannelBuilder;
import org.apache.ratis.thirdparty.io.grpc.netty.NettyServerBuilder;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.SslContext;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.SslProvider;
import org.jspecify.annotations.Nullable;

/** Mutual TLS between nodes, or plain TCP if the settings have no key store. */
final class NodeTls {
  private final @Nullable GrpcTlsConfig config;
  private final @Nullable SslContext forChannels;

  NodeTls(TlsSettings settings) {
    try {
      config = settings.keys() == null ? null : configOf(settings);
      forChannels = GrpcUtil.buildSslContextForClient(config);
    } catch (IllegalArgumentException e) {
      throw new ClusterException(String.valueOf(e.getMessage()), e);
    }
  }

  private static GrpcTlsConfig configOf(TlsSettings settings) {
    return GrpcTlsConfig.newBuilder()
        .setKeyManager(Tls.keyManagers(settings)[0])
        .setTrustManager(Tls.trustManagers(settings)[0])
        .setMutualTls(true)
        .setSslProvider(SslProvider.JDK)
        .build();
  }

  void applyTo(Parameters ratis) {
    if (config != null) {
      GrpcConfigKeys.TLS.setConf(ratis, config);
    }
  }

  NettyServerBuilder server(ClusterMember at) {
    return NettyServerBuilder.forAddress(new InetSocketAddress(at.host(), at.port()))
        .sslContext(GrpcUtil.buildSslContextForServer(config))
        .maxInboundMessageSize(PeerProtocol.MAX_MESSAGE_BYTES);
  }

  NettyChannelBuilder channel(String address) {
    NettyChannelBuilder builder =
        NettyChannelBuilder.forTarget("dns:///" + address)
            .proxyDetector(target -> null)
            .disableRetry()
            .maxInboundMessageSize(PeerProtocol.MAX_MESSAGE_BYTES);
    return forChannels == null ? builder.usePlaintext() : builder.sslContext(forChannels);
  }
}
