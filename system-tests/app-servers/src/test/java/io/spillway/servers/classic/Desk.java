package io.spillway.servers.classic;

import jakarta.annotation.Resource;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.transaction.UserTransaction;

/** Places an order or takes an invoice, in a user transaction that {@code ?undo} rolls back. */
@WebServlet({"/orders", "/invoices"})
public class Desk extends HttpServlet {
  private static final long serialVersionUID = 1L;

  @Resource(lookup = "jms/factory")
  private transient ConnectionFactory factory;

  @Resource private transient UserTransaction transaction;

  @Override
  protected void doPost(HttpServletRequest request, HttpServletResponse response)
      throws ServletException {
    try {
      transaction.begin();
      String answer = serve(request.getParameter("item"));
      if (request.getParameter("undo") == null) {
        transaction.commit();
      } else {
        transaction.rollback();
      }
      response.getWriter().println(answer);
    } catch (Exception e) {
      throw new ServletException(e);
    }
  }

  private String serve(String item) throws JMSException {
    try (Connection connection = factory.createConnection()) {
      connection.start();
      Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
      if (item != null) {
        session.createProducer(session.createQueue("orders")).send(session.createTextMessage(item));
        return "Ordered";
      }
      Message invoice = session.createConsumer(session.createQueue("invoices")).receive(1000);
      return invoice == null ? "No invoice" : ((TextMessage) invoice).getText();
    }
  }
}
