package io.spillway.server.convert;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConnectorsTest {
  @TempDir Path directory;

  @Test
  void eachOfClassicsConnectorsBecomesAPortWithItsProtocols() throws Exception {
    Converted converted =
        Converted.of(
            directory,
            """
            <broker><sslContext><sslContext keyStore="k" keyStorePassword="pw"/></sslContext>
            <transportConnectors>
            <transportConnector name="pages" uri="wss://localhost:5"/>
            <transportConnector name="open wire" uri="tcp://0.0.0.0:1?maximumConnections=5"/>
            <transportConnector name="ssl" uri="ssl://localhost:2"/>
            <transportConnector name="open.wire" uri="nio+ssl://localhost:3"/>
            <transportConnector name="stomp" uri="stomp://localhost:4"/>
            <transportConnector name="amqp" uri="amqp+nio+ssl://localhost:6"/>
            <transportConnector name="auto" uri="auto://localhost:7"/>
            <transportConnector name="mqtt" uri="mqtt://localhost:8"/>
            <transportConnector uri="tcp://127.0.0.2:3"/>
            </transportConnectors></broker>""");

    assertThat(converted.settings())
        .containsEntry("port", "2")
        .containsEntry("listener.open-wire.port", "1")
        .containsEntry("listener.open-wire-2.port", "3")
        .containsEntry("listener.open-wire-2.keyStorePassword", "pw")
        .containsEntry("protocols", "spillway, openwire")
        .containsEntry("listener.stomp.port", "4")
        .containsEntry("listener.stomp.protocols", "stomp")
        .containsEntry("listener.pages.protocols", "stomp")
        .containsEntry("listener.amqp.protocols", "amqp")
        .containsEntry("listener.auto.protocols", "all")
        .containsKeys("listener.pages.keyStore", "listener.amqp.keyStore")
        .doesNotContainKeys(
            "listener.open-wire.host", "listener.open-wire.keyStore", "listener.stomp.keyStore")
        .doesNotContainValue("8");
    assertThat(converted.left())
        .contains(
            "set listener.open-wire.host to '0.0.0.0'",
            "All ports share this limit",
            "does not speak mqtt",
            "in webSocketOrigins",
            "Another connector has its port");
  }

  @Test
  void anAcceptorKeepsItsProtocolsAndNeverLosesItsTls() throws Exception {
    Converted converted =
        Converted.of(
            directory,
            """
            <configuration><core><security-enabled>false</security-enabled><acceptors>
            <acceptor name="core">tcp://localhost:1?protocols=CORE;sslEnabled=true;keyStorePath=k</acceptor>
            <acceptor name="old">tcp://localhost:2?protocols=OPENWIRE</acceptor>
            <acceptor name="others">tcp://localhost:4?protocols=STOMP,MQTT,AMQP</acceptor>
            <acceptor name="broken">tcp://localhost:3?sslEnabled=true</acceptor>
            </acceptors></core></configuration>""");

    assertThat(converted.settings())
        .containsEntry("protocols", "spillway")
        .containsEntry("listener.old.protocols", "spillway, openwire")
        .containsEntry("listener.others.protocols", "amqp, stomp")
        .doesNotContainKey("listener.broken.port");
  }
}
