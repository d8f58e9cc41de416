"""Running a study: pictures, markers and validations, recorded with the gaze on one clock."""
