package io.spillway.benchmarks.micro;

import io.spillway.message.Body;
import io.spillway.message.EncodedMessage;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** A text message to bytes and back. */
@SuppressWarnings("NullAway.Init") // JMH calls the setup first.
public class CodecBenchmark extends Microbenchmark {
  @Param({"100", "1024"})
  int characters;

  private final Orders orders = new Orders();
  private String text;
  private byte[] encoded;

  @Setup
  public void prepare() {
    text = "x".repeat(characters);
    encoded = encode().bytes();
  }

  @Benchmark
  public EncodedMessage encode() {
    return orders.next(Body.text(text));
  }

  /** What the server does with each message from the network. */
  @Benchmark
  public EncodedMessage validate() {
    return EncodedMessage.parse(encoded);
  }

  @Benchmark
  public @Nullable String decode() {
    return EncodedMessage.wrap(encoded).textBody();
  }
}
