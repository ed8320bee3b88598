package io.spillway.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.spillway.config.Settings;
import io.spillway.link.BrokerException;
import io.spillway.link.BrokerLink;
import io.spillway.link.Connector;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.TransactionRolledBackException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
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

  @Test
  void aLinkThatFailsWhileItIsConfiguredIsReportedAndClosed() {
    List<String> calls = new ArrayList<>();

    assertThatThrownBy(() -> connectionFailingIn("configure", calls))
        .isInstanceOf(JMSException.class)
        .hasMessage("down");
    assertThat(calls).containsExactly("configure", "close");
  }

  @Test
  void aLinkThatFailsWhileAnXaSessionOpensIsReportedAndLeavesNoSession() throws JMSException {
    List<String> calls = new ArrayList<>();
    try (var connection = connectionFailingIn("xa", calls)) {
      assertThatThrownBy(connection::createXASession)
          .isInstanceOf(JMSException.class)
          .hasMessage("down");
    }
    assertThat(calls).containsExactly("configure", "observe", "xa", "close");
  }

  private static ClientConnection connectionFailingIn(String failing, List<String> calls)
      throws JMSException {
    BrokerLink link =
        stub(
            BrokerLink.class,
            (self, method, arguments) -> {
              calls.add(method.getName());
              if (method.getName().equals(failing)) {
                throw new BrokerException(BrokerException.Reason.UNAVAILABLE, "down");
              }
              return null;
            });
    Connector connector = stub(Connector.class, (self, method, arguments) -> link);
    return new ClientConnection(
        connector, Settings.none().client(), InstantSource.system(), Domain.UNIFIED);
  }

  private static <T> T stub(Class<T> type, InvocationHandler handler) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }
}
