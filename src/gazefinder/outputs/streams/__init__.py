"""Live gaze for other programs: Open Gaze, WebSocket, Lab Streaming Layer and OptiKey."""
