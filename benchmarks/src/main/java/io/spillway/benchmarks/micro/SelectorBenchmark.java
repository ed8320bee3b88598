package io.spillway.benchmarks.micro;

import io.spillway.message.Body;
import io.spillway.message.EncodedMessage;
import io.spillway.selector.Selector;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** Compiling a selector, and trying it on an encoded message that it accepts. */
@SuppressWarnings("NullAway.Init") // JMH sets the parameter, and calls the setup first.
public class SelectorBenchmark extends Microbenchmark {
  @Param({
    "JMSCorrelationID = 'order-17'",
    "depot LIKE '%th-e_st'",
    "fragile AND pence * 2 BETWEEN 1000 AND 5000 AND depot IN ('south', 'north-east')"
  })
  String text;

  private EncodedMessage message;
  private Selector selector;

  @Setup
  public void prepare() {
    message = new Orders().next(Body.NONE);
    selector = compile();
  }

  @Benchmark
  public Selector compile() {
    return Selector.compile(text);
  }

  @Benchmark
  public boolean match() {
    return selector.matches(message, 1);
  }
}
