import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.net.InetSocketAddress;
import java.util.EnumSet;
import java.util.HashMap;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.server.Server;

/** Iceberg's own REST catalog on loopback. Arguments: PORT TOKEN PROPERTY=VALUE... */
public class Serve {
  public static void main(String[] arguments) throws Exception {
    var properties = new HashMap<String, String>();
    for (int at = 2; at < arguments.length; at++) {
      String[] pair = arguments[at].split("=", 2);
      properties.put(pair[0], pair[1]);
    }
    var catalog = new JdbcCatalog();
    catalog.initialize("lake", properties);

    // The servlet hands out tokens but checks none, and takes itself to be at the root.
    Filter gate = (request, response, chain) -> {
      var http = (HttpServletRequest) request;
      if (http.getPathInfo().endsWith("/oauth/tokens")
          || ("Bearer " + arguments[1]).equals(http.getHeader("Authorization"))) {
        chain.doFilter(new HttpServletRequestWrapper(http) {
          @Override
          public String getRequestURI() {
            return super.getRequestURI().substring(getContextPath().length());
          }
        }, response);
      } else {
        ((HttpServletResponse) response).sendError(401);
      }
    };
    var context = new ServletContextHandler("/catalog");
    context.addFilter(gate, "/*", EnumSet.of(DispatcherType.REQUEST));
    context.addServlet(new RESTCatalogServlet(new RESTCatalogAdapter(catalog)), "/*");

    var server = new Server(new InetSocketAddress("127.0.0.1", Integer.parseInt(arguments[0])));
    server.setHandler(context);
    server.start();
  }
}
