package io.spillway.protocol.openwire.codec;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.spillway.wire.ProtocolViolationException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.apache.activemq.command.WireFormatInfo;
import org.apache.activemq.util.ByteSequence;
import org.jspecify.annotations.Nullable;

/**
 * What a client and the server have agreed. Each end takes the lesser of the two offers. The client
 * speaks first, so the server offers the outcome itself. It always keeps the size before each
 * frame, and never has stack traces.
 *
 * @param cacheSize the entries of each direction's marshal cache; 0 if there is none
 * @param inactivityMillis how long either end may be silent; 0 for ever
 * @param initialDelayMillis how long each end waits before it starts to check that
 * @param clientVersion the release that the client names, or empty
 */
public record WireFormat(
    int version,
    boolean tight,
    int cacheSize,
    long inactivityMillis,
    long initialDelayMillis,
    String clientVersion) {
  static final int OLDEST_VERSION = 9;
  static final int NEWEST_VERSION = 12;

  /** Classic keeps 100 entries free, so 156 are in use at a time. */
  static final int CACHE_SIZE = 256;

  private static final long MAGIC = ByteBuffer.wrap("ActiveMQ".getBytes(US_ASCII)).getLong();
  private static final long MAX_INITIAL_DELAY_MILLIS = 10_000;

  /** Reads a client's {@code WireFormatInfo}, after its type. It is always in loose encoding. */
  static WireFormat negotiate(ByteReader offer) {
    if (offer.readLong() != MAGIC) {
      throw new ProtocolViolationException("its greeting is not OpenWire's");
    }
    int version = offer.readInt();
    if (version < OLDEST_VERSION) {
      throw new ProtocolViolationException(
          "it speaks OpenWire version %s, and this broker %s to %s"
              .formatted(version, OLDEST_VERSION, NEWEST_VERSION));
    }
    Map<String, @Nullable Object> options = readOptions(new FrameFields(offer, false).readSlice());
    boolean cached = isOn(options, "CacheEnabled") && number(options, "CacheSize") >= CACHE_SIZE;
    return new WireFormat(
        Math.min(version, NEWEST_VERSION),
        isOn(options, "TightEncodingEnabled"),
        cached ? CACHE_SIZE : 0,
        number(options, "MaxInactivityDuration"),
        Math.min(number(options, "MaxInactivityDurationInitalDelay"), MAX_INITIAL_DELAY_MILLIS),
        options.get("ProviderVersion") instanceof String release ? release : "");
  }

  private static Map<String, @Nullable Object> readOptions(@Nullable ByteSequence bytes) {
    Map<String, @Nullable Object> options = new HashMap<>();
    if (bytes != null) {
      var in = new ByteReader(bytes);
      for (int left = in.readInt(); left > 0; left--) {
        options.put(in.readString(), in.readScalar(in.readByte()));
      }
    }
    return options;
  }

  private static boolean isOn(Map<String, @Nullable Object> options, String name) {
    return options.get(name) instanceof Boolean on && on;
  }

  private static long number(Map<String, @Nullable Object> options, String name) {
    return options.get(name) instanceof Number number ? Math.max(0, number.longValue()) : 0;
  }

  /** Applies the server's own limit on silence. A client that asked for no checks gets none. */
  public WireFormat withInactivityAtMost(long millis) {
    long lesser = Math.min(inactivityMillis, millis);
    // A client's first keep-alive may come a third of the limit after this delay.
    long delay = Math.min(initialDelayMillis, lesser / 3);
    return new WireFormat(version, tight, cacheSize, lesser, delay, clientVersion);
  }

  /** Returns the package of the client's JMS classes. Classic moved to Jakarta in release 6. */
  String jmsPackage() {
    return clientVersion.matches("(?s)([6-9]|[1-9]\\d+)\\..*") ? "jakarta.jms" : "javax.jms";
  }

  /** Returns the server's offer. */
  WireFormatInfo offer() throws IOException {
    var offer = new WireFormatInfo();
    offer.setVersion(version);
    offer.setTightEncodingEnabled(tight);
    offer.setCacheEnabled(cacheSize > 0);
    offer.setCacheSize(CACHE_SIZE);
    offer.setSizePrefixDisabled(false);
    offer.setStackTraceEnabled(false);
    offer.setTcpNoDelayEnabled(true);
    offer.setMaxInactivityDuration(inactivityMillis);
    offer.setMaxInactivityDurationInitalDelay(initialDelayMillis);
    // A client would apply a limit to what it receives as well, and then drop its connection.
    offer.setMaxFrameSize(Long.MAX_VALUE);
    offer.setProviderName("Spillway");
    return offer;
  }
}
