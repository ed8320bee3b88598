package io.spillway.benchmarks.load;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class DeliveryCheckTest {
  @Test
  void eachMessageMayComeInAnyOrderOnceForEachSubscription() {
    assertThatCode(checkOfFour(2, 3, 0, 1, 2, 0, 1, 2, 3)::verify).doesNotThrowAnyException();
  }

  @Test
  void aLostMessageIsNoticed() {
    assertThatThrownBy(checkOfFour(1, 1, 2, 3)::verify)
        .hasMessageContaining("4 deliveries were due, and 3 came");
  }

  @Test
  void doubledMessagesDoNotHideLostOnesWithTheSameSum() {
    assertThatThrownBy(checkOfFour(1, 1, 1, 2, 2)::verify).hasMessageContaining("lost or doubled");
  }

  private static DeliveryCheck checkOfFour(int copies, long... received) {
    var check = new DeliveryCheck(copies);
    check.sent(4, LongStream.range(0, 4).map(DeliveryCheck::hash).sum());
    LongStream.of(received).forEach(number -> check.received(1, DeliveryCheck.hash(number)));
    return check;
  }
}
