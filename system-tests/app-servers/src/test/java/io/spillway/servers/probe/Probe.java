package io.spillway.servers.probe;

import jakarta.annotation.Resource;
import jakarta.ejb.EJB;
import jakarta.inject.Inject;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.IllegalStateRuntimeException;
import jakarta.jms.JMSConnectionFactory;
import jakarta.jms.JMSConnectionFactoryDefinition;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSDestinationDefinition;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.transaction.Status;
import jakarta.transaction.UserTransaction;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import javax.naming.InitialContext;

/** Runs the check that a request names inside the container, and answers with what it saw. */
@WebServlet("/probe/*")
@JMSConnectionFactoryDefinition(
    name = "java:app/jms/definedFactory",
    resourceAdapter = "spillway",
    properties = "brokerURL=${defined.url}")
@JMSDestinationDefinition(
    name = "java:app/jms/definedTopic",
    resourceAdapter = "spillway",
    interfaceName = "jakarta.jms.Topic",
    className = "io.spillway.ra.AdministeredTopic",
    destinationName = "news",
    properties = "destinationName=news")
public class Probe extends HttpServlet {
  private static final long serialVersionUID = 1L;
  private static final long WAIT_MILLIS = 20_000;

  @Resource(lookup = "jms/spillway")
  private transient ConnectionFactory factory;

  @Resource(lookup = "java:app/jms/definedFactory")
  private transient ConnectionFactory definedFactory;

  @Resource(lookup = "java:app/jms/definedTopic")
  private transient Topic definedTopic;

  @Resource(name = "jms/unshared", lookup = "jms/spillway", shareable = false)
  private transient ConnectionFactory unsharedFactory;

  @Inject
  @JMSConnectionFactory("jms/spillway")
  private transient JMSContext injected;

  @Resource private transient UserTransaction transaction;
  @EJB private transient KeptSession kept;

  @Override
  protected void doPost(HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    try {
      response.getWriter().print(run(request.getPathInfo().substring(1), request));
    } catch (Exception e) {
      response.setStatus(HttpServletResponse.SC_INTERNAL_SERVER_ERROR);
      e.printStackTrace(response.getWriter());
    }
  }

  private Object run(String check, HttpServletRequest request) throws Exception {
    String queue = request.getParameter("queue");
    return switch (check) {
      case "send" -> send(queue, request.getParameter("text"));
      case "drain" -> drain(queue);
      case "xa" -> commitThenRollBack(factory, "xa");
      case "local" -> commitThenRollBack(InitialContext.doLookup("jms/local"), "local");
      case "kept" -> keptSession();
      case "timeout" -> sendAfterTimeout();
      case "publish" -> publish();
      case "reply" -> requestAndReply();
      case "restrictions" -> restrictions();
      default -> throw new IllegalArgumentException("There is no such check.");
    };
  }

  private String send(String queue, String text) {
    injected.createProducer().send(injected.createQueue(queue), text);
    return "sent";
  }

  private List<String> drain(String queue) {
    List<String> texts = new ArrayList<>();
    try (JMSContext jms = factory.createContext()) {
      JMSConsumer consumer = jms.createConsumer(jms.createQueue(queue));
      for (String text; (text = consumer.receiveBody(String.class, 500)) != null; ) {
        texts.add(text);
      }
    }
    return texts;
  }

  /** One session and one producer, through two transactions. */
  private List<String> commitThenRollBack(ConnectionFactory used, String queue) throws Exception {
    transaction.begin();
    try (Connection connection = used.createConnection()) {
      Session session = connection.createSession();
      MessageProducer producer = session.createProducer(session.createQueue(queue));
      producer.send(session.createTextMessage("committed"));
      transaction.commit();
      transaction.begin();
      producer.send(session.createTextMessage("rolled back"));
      transaction.rollback();
    }
    return drain(queue);
  }

  private List<String> keptSession() throws JMSException {
    kept.send("first", true);
    kept.send("second", false);
    kept.send("third", true);
    kept.close();
    return drain("kept");
  }

  private List<String> sendAfterTimeout() throws Exception {
    transaction.setTransactionTimeout(2);
    transaction.begin();
    try (JMSContext jms = factory.createContext()) {
      Queue queue = jms.createQueue("timeout");
      jms.createProducer().send(queue, "before");
      while (transaction.getStatus() == Status.STATUS_ACTIVE
          || transaction.getStatus() == Status.STATUS_ROLLING_BACK) {
        Thread.sleep(50);
      }
      jms.createProducer().send(queue, "after");
    } catch (JMSRuntimeException refused) {
      // Refusing the send is as good as taking it into the doomed transaction.
    } finally {
      transaction.rollback();
      transaction.setTransactionTimeout(0);
    }
    return drain("timeout");
  }

  private String publish() throws JMSException {
    try (JMSContext jms = definedFactory.createContext()) {
      jms.createProducer().setProperty("urgent", false).send(definedTopic, "gossip");
      jms.createProducer().setProperty("urgent", true).send(definedTopic, "flood");
    }
    return definedTopic.getTopicName();
  }

  private String requestAndReply() throws Exception {
    try (JMSContext jms = unsharedFactory.createContext()) {
      Queue replies = jms.createTemporaryQueue();
      transaction.begin();
      jms.createProducer().setJMSReplyTo(replies).send(jms.createQueue("echo"), "hello");
      transaction.commit();
      return jms.createConsumer(replies).receiveBody(String.class, WAIT_MILLIS);
    }
  }

  /** Returns the calls that were refused. */
  private List<String> restrictions() {
    List<String> refused = new ArrayList<>();
    try (JMSContext jms = factory.createContext()) {
      Map<String, Runnable> calls = new TreeMap<>();
      calls.put("createContext", () -> jms.createContext(JMSContext.AUTO_ACKNOWLEDGE));
      calls.put("setClientID", () -> jms.setClientID("mine"));
      calls.put("setExceptionListener", () -> jms.setExceptionListener(failure -> {}));
      calls.put(
          "setMessageListener",
          () -> jms.createConsumer(jms.createQueue("idle")).setMessageListener(message -> {}));
      calls.put("stop", jms::stop);
      calls.forEach(
          (name, call) -> {
            try {
              call.run();
            } catch (IllegalStateRuntimeException e) {
              refused.add(name);
            }
          });
    }
    return refused;
  }
}
