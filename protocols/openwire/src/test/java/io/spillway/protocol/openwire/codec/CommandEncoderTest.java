package io.spillway.protocol.openwire.codec;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.link.BrokerException;
import io.spillway.link.XaErrors;
import jakarta.jms.InvalidSelectorException;
import jakarta.jms.JMSException;
import java.io.IOException;
import javax.transaction.xa.XAException;
import org.apache.activemq.TransactionContext;
import org.apache.activemq.command.ConnectionError;
import org.apache.activemq.command.ExceptionResponse;
import org.apache.activemq.util.JMSExceptionSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CommandEncoderTest {
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void failuresReachTheClientAsItsOwnExceptions(boolean tight) throws IOException {
    ClassicPeer peer = ClassicPeer.loggedIn(options -> options.setTightEncodingEnabled(tight));
    var refusal =
        new BrokerException(BrokerException.Reason.INVALID_SELECTOR, "Größe \ud83d\ude00");

    var response = (ExceptionResponse) peer.receive(peer.encoder().failure(7, Failure.of(refusal)));
    var error =
        (ConnectionError)
            peer.receive(peer.encoder().connectionError(new Failure(Failure.Kind.SECURITY, "No.")));

    assertThat(response.getCorrelationId()).isEqualTo(7);
    assertThat(response.getException())
        .isInstanceOf(InvalidSelectorException.class)
        .hasMessage(refusal.getMessage());
    assertThat(error.getException()).isInstanceOf(SecurityException.class).hasMessage("No.");
  }

  @Test
  void anXaCodeSurvivesATextThatIsTooLong() throws IOException {
    ClassicPeer peer = ClassicPeer.loggedIn(options -> {});
    var failure = Failure.of(XaErrors.of(XAException.XAER_NOTA, "€".repeat(50_000)));

    var response = (ExceptionResponse) peer.receive(peer.encoder().failure(1, failure));

    JMSException thrown = JMSExceptionSupport.create(response.getException());
    assertThat(TransactionContext.toXAException(thrown).errorCode).isEqualTo(XAException.XAER_NOTA);
  }

  @ParameterizedTest
  @CsvSource({"5.15.16, javax", "6.3.3, jakarta", "10.0.0, jakarta", "'', javax"})
  void exceptionsAreNamedInTheClientsOwnPackage(String release, String prefix) {
    var format = new WireFormat(12, true, 0, 0, 0, release);

    assertThat(Failure.Kind.GENERAL.className(format)).isEqualTo(prefix + ".jms.JMSException");
  }

  @Test
  void aClientThatAsksForNoKeepAlivesGetsNone() {
    assertThat(new WireFormat(12, true, 0, 0, 0, "").withInactivityAtMost(5).inactivityMillis())
        .isZero();
    assertThat(new WireFormat(12, true, 0, 9, 0, "").withInactivityAtMost(5).inactivityMillis())
        .isEqualTo(5);
  }
}
