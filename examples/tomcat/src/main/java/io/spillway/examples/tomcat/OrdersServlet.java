package io.spillway.examples.tomcat;

import jakarta.annotation.Resource;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** {@code POST /orders?item=tea} queues an order, and {@code DELETE /orders} takes the next. */
@WebServlet("/orders")
@SuppressWarnings({
  "serial",
  "NullAway.Init"
}) // Tomcat fills the fields, and serializes no servlet.
public final class OrdersServlet extends HttpServlet {
  @Resource(name = "jms/factory")
  private ConnectionFactory factory;

  @Resource(name = "jms/orders")
  private Queue orders;

  @Override
  protected void doPost(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    String item = request.getParameter("item");
    if (item == null) {
      response.sendError(HttpServletResponse.SC_BAD_REQUEST, "The parameter 'item' is missing.");
      return;
    }
    try (JMSContext jms = factory.createContext()) {
      jms.createProducer().send(orders, item);
    }
    response.setStatus(HttpServletResponse.SC_ACCEPTED);
  }

  @Override
  protected void doDelete(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    try (JMSContext jms = factory.createContext()) {
      String item = jms.createConsumer(orders).receiveBodyNoWait(String.class);
      if (item == null) {
        response.setStatus(HttpServletResponse.SC_NO_CONTENT);
      } else {
        response.setContentType("text/plain;charset=UTF-8");
        response.getWriter().print(item);
      }
    }
  }
}
