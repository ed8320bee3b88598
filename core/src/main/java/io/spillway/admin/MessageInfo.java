package io.spillway.admin;

import java.util.Map;

/**
 * A message, as text for people. A header that is not set is empty, or 0.
 *
 * @param position its place in its queue, by which it can be selected even if it has no id
 * @param deliveries how many delivery attempts it has used up
 * @param delayedUntil 0 unless it is still delayed
 * @param size as {@code fullSize}, but at most {@link Integer#MAX_VALUE}
 * @param bodyType {@code NONE}, {@code TEXT}, {@code BYTES}, {@code MAP}, {@code STREAM} or {@code
 *     OBJECT}
 * @param body bytes and serialized objects are in hex: nothing is ever deserialized
 * @param truncated whether any of the body, headers or properties was cut short
 * @param fullSize with its headers, properties and body, in bytes
 * @param propertyTypes by name: {@code string}, a primitive such as {@code int}, {@code bytes},
 *     {@code map}, {@code list} or {@code null}
 */
public record MessageInfo(
    String position,
    String messageId,
    String correlationId,
    String type,
    String destination,
    String replyTo,
    long timestamp,
    long expiration,
    long delayedUntil,
    int priority,
    boolean persistent,
    int deliveries,
    int size,
    Map<String, String> properties,
    String bodyType,
    String body,
    boolean truncated,
    @Since(2) long fullSize,
    @Since(2) Map<String, String> propertyTypes) {
  /** An earlier broker gives only {@code size}. */
  public MessageInfo {
    fullSize = Math.max(fullSize, size);
  }
}
