# The tutorial's jury of four, as a policy.
judge: local
mandatory:
  - type: jury
    strategy: majority
    members:
      - type: file-exists
        path: &controller src/main/java/com/example/greeting/HelloController.java
        weight: 1
      # Only "required" makes a member impossible to outvote. By weight alone, the others win 3.5 to 2.
      - { type: build, tool: maven, args: [clean, compile], weight: 2, required: true }
      - { type: file-content, path: *controller, contains: "@RestController", weight: 1 }
      - { type: correctness, weight: 1.5 }
