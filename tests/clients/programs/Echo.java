// Reads lines of "Model JSON" into the generated models, and writes each as the client would send it.

import java.util.Scanner;
import manille.client.ApiClient;

public class Echo {
  public static void main(String[] args) throws Exception {
    var mapper = new ApiClient().getObjectMapper();
    for (var lines = new Scanner(System.in); lines.hasNext(); ) {
      var model = Class.forName("manille.client.model." + lines.next());
      System.out.println(mapper.writeValueAsString(mapper.readValue(lines.nextLine(), model)));
    }
  }
}
