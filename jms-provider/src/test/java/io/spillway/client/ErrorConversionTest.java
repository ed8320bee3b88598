package io.spillway.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.spillway.link.BrokerException;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.TransactionRolledBackException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ErrorConversionTest {
  @ParameterizedTest
  @EnumSource(BrokerException.Reason.class)
  void aFailureKeepsItsTextReasonAndKindInBothApis(BrokerException.Reason reason) {
    BrokerException failure = new BrokerException(reason, "what happened");
    JMSException checked = JmsErrors.from(failure);
    var unchecked =
        (JMSRuntimeException)
            catchThrowable(
                () ->
                    Unchecked.run(
                        () -> {
                          throw checked;
                        }));

    assertThat(unchecked).hasMessage("what happened").rootCause().isSameAs(failure);
    assertThat(unchecked.getErrorCode()).isEqualTo(checked.getErrorCode()).isEqualTo(reason.name());
    assertThat(unchecked.getClass().getName().replace("Runtime", ""))
        .isEqualTo(checked.getClass().getName());
    assertThat(checked instanceof TransactionRolledBackException)
        .as("only a certain rollback is called one")
        .isEqualTo(reason == BrokerException.Reason.ROLLED_BACK);
  }
}
