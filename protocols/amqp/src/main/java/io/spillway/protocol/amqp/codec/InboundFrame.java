package io.spillway.protocol.amqp.codec;

/**
 * One frame from a client.
 *
 * @param body one of protonj2's performatives, of AMQP or of SASL
 * @param bytes the whole frame
 * @param payloadStart where in those a transfer's part of its message begins. It runs to the end.
 */
@SuppressWarnings("ArrayRecordComponent") // Nobody compares frames or changes their bytes.
public record InboundFrame(int channel, Object body, byte[] bytes, int payloadStart) {
  public int payloadBytes() {
    return bytes.length - payloadStart;
  }
}
