package io.spillway.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.jndi.SpillwayInitialContextFactory;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.Queue;
import jakarta.jms.Topic;
import java.io.StringReader;
import java.util.Collections;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import javax.naming.Binding;
import javax.naming.Context;
import javax.naming.InitialContext;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Gives the same JNDI environment to a peer and to Spillway. A '|' separates two entries. */
@Tag("slow")
class JndiComparisonTest {
  private static Map<String, Object> bound(String entries, String contextFactory) throws Exception {
    var environment = new Properties();
    environment.load(new StringReader(entries.replace('|', '\n')));
    environment.put(Context.INITIAL_CONTEXT_FACTORY, contextFactory);
    Map<String, Object> bound = new TreeMap<>();
    for (Binding binding : Collections.list(new InitialContext(environment).listBindings(""))) {
      Object object = binding.getObject();
      if (object instanceof ConnectionFactory) {
        bound.put(binding.getName(), Reading.of(object));
      } else if (object instanceof Queue queue) {
        bound.put(binding.getName(), "queue " + queue.getQueueName());
      } else if (object instanceof Topic topic) {
        bound.put(binding.getName(), "topic " + topic.getTopicName());
      }
    }
    return bound;
  }

  private static void assertBindsAllThatThePeerDoes(String entries, Peer.Kind peer)
      throws Exception {
    Map<String, Object> theirs = bound(entries, peer.contextFactory);

    assertThat(theirs).isNotEmpty();
    assertThat(bound(entries, SpillwayInitialContextFactory.class.getName()))
        .containsAllEntriesOf(theirs);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "queue.orders=shop.orders|topic.prices=shop.prices",
        "java.naming.provider.url=tcp://a:1?jms.clientID=url|clientID=file",
        "java.naming.provider.url=tcp://a:1?jms.userName=url&jms.password=url|userName=file",
        "java.naming.provider.url=tcp://a:1|brokerURL=tcp://b:2",
        "java.naming.provider.url=tcp://a:1?jms.clientID=replaced|brokerURL=tcp://b:2",
        "java.naming.provider.url=|brokerURL=tcp://b:2",
        "brokerURL=tcp://b:2?jms.clientID=url|clientID=file",
        "brokerURL=tcp://b:2?jms.userName=url&jms.password=url|userName=file|password=file",
        "brokerURL=tcp://b:2|connectionFactoryNames=x, y|clientID=all|connection.x.clientID=own",
        "java.naming.provider.url=tcp://a:1|connectionFactoryNames=x,y|connection.y.brokerURL=ssl://b:2",
        "clientID=all|connectionFactoryNames=x|connection.x.brokerURL=tcp://b:2?jms.clientID=url",
        "brokerURL=tcp://b:2|connectionFactoryNames=x|connection.x.java.naming.provider.url=tcp://a:1",
        "brokerURL=tcp://b:2|connection.ConnectionFactory.note=mine|connection.timeout=5",
        "java.naming.provider.url=tcp://a:1|java.naming.security.principal=ann|userName=bob"
      })
  void anEnvironmentOfClassicsBindsTheSame(String entries) throws Exception {
    assertBindsAllThatThePeerDoes(entries, Peer.Kind.CLASSIC);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "java.naming.provider.url=tcp://a:1?user=ann&password=pw&clientID=shop",
        "java.naming.provider.url=tcp://a:1?type=QUEUE_CF|queue.orders=shop.orders",
        "connectionFactory.x=(tcp://a:1,tcp://b:2)?sslEnabled=true|topic.prices=shop.prices",
        "connectionFactory.x=tcp://a:1?clientID=url|clientID=file",
        "java.naming.provider.url=tcp://a:1|connectionFactory.ConnectionFactory=tcp://b:2"
      })
  void anEnvironmentOfArtemissBindsTheSame(String entries) throws Exception {
    assertBindsAllThatThePeerDoes(entries, Peer.Kind.ARTEMIS);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "transport.jms.ConnectionFactoryType=queue|transport.jms.UserName=x|transport.jms.Password=y",
        "connectionFactory=ConnectionFactory|connectionFactoryName=x|destinationName=orders|destination.type=queue",
        "jms.destination.name=orders|jboss.naming.client.ejb.context=true|weblogic.jndi.createIntermediateContexts=true",
        "java.naming.factory.url.pkgs=org.example|java.naming.referral=ignore|name=shop|version=2"
      })
  void aFrameworksKeysPassAsInBothPeers(String foreign) throws Exception {
    for (Peer.Kind peer : Peer.Kind.values()) {
      assertBindsAllThatThePeerDoes("java.naming.provider.url=tcp://a:1|" + foreign, peer);
    }
  }
}
